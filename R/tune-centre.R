# Where subjects are seen at different times, the mean of those seen at one time is mostly chance.
# So std_cv() takes a centre by level from the data once the process has filled their gaps. On
# complete data that is the plain mean.

completed_centre <- function(modes, process, data, control) {
  level_estimator(modes, function(store, center) {
    training <- on_grid(without_observations(data, store$hidden))
    gaps <- is.na(training$values)
    if (any(gaps)) {
      training$values[gaps] <- local_field(process, training, list(), control)$field[gaps]
      training$values[training$exclude] <- NA
      if (!is.null(training$weights)) training$weights[gaps] <- mean(training$weights[!gaps])
    }
    level_means(cell_store(training), modes)
  })
}
