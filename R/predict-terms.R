# The covariates and the offset at the sites of a prediction.

# Their part of the linear predictor. A term that the `sites` have not been `supplied` with is taken
# from the data.
known_at <- function(fit, sites) {
  columns <- lapply(fit$data$terms, function(terms) {
    do.call(c, lapply(terms, function(term) {
      sites$supplied[[term$name]] %||% lapply(term$columns, column_at, fit, sites)
    }))
  })
  known_part(columns$offset, columns$covariates, fit_effects(fit))
}

column_at <- function(column, fit, sites) {
  if (is_by_row(column)) {
    key <- function(at) do.call(paste, lapply(unname(at), label_text))
    return(column[match(key(as_points(sites$at, sites$crossed)), key(fit$data$source$at))])
  }
  found <- interpolate_levels(column, fit, sites, cubic = FALSE)
  c(if (sites$crossed) on_levels(found, lengths(sites$at)) else found)
}

# The `sites`, supplied with each term that the `target` has a column for. Other points must lie
# where the data say what the term is.
with_terms <- function(sites, fit, target) {
  for (term in unlist(fit$data$terms, recursive = FALSE)) {
    given <- target$columns[[term$name]]
    if (is.null(given)) {
      check_term_known(term, fit, sites, is.null(target$columns))
      next
    }
    strange <- if (!is.null(term$levels)) setdiff(trim(given), c(trim(term$levels), NA, ""))
    if (length(strange) > 0) {
      abort(
        "In `newdata`, ", quote_names(term$name), " has ", quote_names(strange),
        ", but its levels in the fit are ", quote_names(term$levels), "."
      )
    }
    sites$supplied[[term$name]] <- lapply(design_columns(term, given), unname)
  }
  sites
}

# On a grid, cells for which a table has no row `may_lack` it, and are NA.
check_term_known <- function(term, fit, sites, may_lack) {
  column <- term$columns[[1]]
  by_place <- is_by_row(column) || any(station_mode(fit$data$axes) %in% varying_modes(column))
  at_new_place <- by_place && !is.null(sites$elsewhere)
  modes <- varying_modes(column)
  beyond <- !is.null(sites$asked) && !identical(sites$asked[modes], sites$at[modes])
  if (at_new_place || beyond || !may_lack && anyNA(column_at(column, fit, sites))) {
    abort(
      "The data do not say what ", quote_names(term$name), " is at these points. Give `newdata` ",
      "a column of that name."
    )
  }
}
