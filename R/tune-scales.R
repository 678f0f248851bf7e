# Whether the Tucker part takes a centre and a scale for each variable. Levels also differ in spread
# when they merely load differently on shared components, and scaling those would amplify the noise
# of the small ones. So both are searched, and the held-out cells decide.

# The result of run_search(), with its `store`.
search_scales <- function(model, data, plan) {
  search <- function(scale) {
    by_level <- is.character(scale)
    model$standard <- standardisation(plan$center %||% if (by_level) scale else TRUE, scale, data)
    model$levels_count_alike <- is.null(plan$scale) && by_level && plan$terms$loss == "squared"
    store <- open_store(data, model)
    c(run_search(store, data, plan[c("lambda", "mu", "adapt", "rough")]), list(store = store))
  }
  if (!is.null(plan$scale) || length(plan$uneven) == 0) {
    return(search(plan$scale %||% FALSE))
  }
  model$folds$seed <- model$folds$seed %||% sample.int(.Machine$integer.max, 1)
  scales <- list(FALSE, names(data$axes)[plan$uneven])
  if (plan$are_variables) scales <- rev(scales)
  likelier <- search(scales[[1]])
  if (!has_misses(likelier$store)) {
    return(likelier)
  }
  other <- search(scales[[2]])
  if (isTRUE(log_score(other, plan$uneven) < log_score(likelier, plan$uneven))) other else likelier
}

has_misses <- function(store) !store$summarised && store$fold_count > 0

chosen_misses <- function(found) unlist(found$candidates[[found$chosen]]$misses)

log_score <- function(found, mode) {
  store <- found$store
  if (!has_misses(store)) {
    return(NA_real_)
  }
  sites <- store$methods$sites_at(store, scored_positions(store$folds))
  levels <- store$methods$levels(store, sites)[, mode]
  grouped_log_error(chosen_misses(found), list(group = levels, weights = 1))
}
