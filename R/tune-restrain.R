# Past the first or last observed level of a mode nothing checks a smooth fit, and it can run far
# from anything that was measured. If it does, it is solved again within bounds on those levels.
restrain_extrapolation <- function(fit) {
  data <- fit$data
  beyond <- Map(unobserved_ends, data$axes, seq_along(data$axes), list(data))
  if (!any(unlist(beyond)) || !has_workable_grid(data, fit$control)) {
    return(fit)
  }
  beyond <- Reduce(function(a, b) outer(a, b, "|"), beyond)
  limits <- range(data$values, na.rm = TRUE)
  limits <- limits + c(-1, 1) * diff(limits) / 5
  fill <- fitted_cells(fit)[on_cells(beyond, data)]
  if (all(fill >= limits[1] & fill <= limits[2])) {
    return(fit)
  }
  settings <- fit_settings(fit)
  extent <- pmax(dim(beyond), dim(fit$lower) %||% 1, dim(fit$upper) %||% 1)
  given <- lapply(settings[c("lower", "upper")], on_levels, extent)
  within_given <- function(limit) pmin(pmax(limit, given$lower), given$upper)
  beyond <- broadcast(beyond, extent)
  settings$lower <- ifelse(beyond, within_given(limits[1]), given$lower)
  settings$upper <- ifelse(beyond, within_given(limits[2]), given$upper)
  solve_settings(data, settings, fit$control)
}

# By level: whether it lies outside the observed ones. A single FALSE if none does.
unobserved_ends <- function(axis, mode, data) {
  seen <- range(axis$coords[setdiff(seq_along(axis$coords), unobserved_levels(data, mode))])
  outside <- is_ordered(axis) & (axis$coords < seen[1] | axis$coords > seen[2])
  if (any(outside)) outside else FALSE
}
