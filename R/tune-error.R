# The error to expect in the gaps that the data have. It is that of the held-out cells, times the
# factor by which the posterior finds the gaps harder than those.

# Groups of neighbouring cells from each fold.
expected_error_groups <- 32

# `cv` has the `error` of its held-out cells. It gains an `error_by_variable` if it scales by level.
expect_errors <- function(cv) {
  misses <- cv$original_misses %||% cv$misses
  cv$original_misses <- NULL
  posterior <- if (length(misses) > 0 && cv$error > 0) fit_posterior(cv)
  if (!isTRUE(posterior$whole)) {
    return(cv)
  }
  rows <- held_out_errors(cv, posterior, expected_error_groups)$rows
  gaps <- gap_positions(posterior)
  growth <- root_mean_square(rows$error) / root_mean_square(cv$misses)
  if (length(gaps) > 0) {
    in_gaps <- posterior_at(posterior, piece_targets(posterior, gaps), most = most_gap_groups)
    difficulty <- function(x) root_mean_square(stats::na.omit(x$total / x$scale))
    harder <- difficulty(in_gaps) / difficulty(rows)
    growth <- growth * harder * doubt_about(min(harder, 1), cv$fit)
  }
  cv$error <- growth * cv$error
  mode <- varying_modes(cv$fit$scale)
  if (length(mode) == 1 && cv$fit$loss == "squared") {
    cv <- expect_by_variable(cv, growth * misses, posterior$piece, gaps, mode)
  }
  cv
}

# The overall error then counts each variable as often as it has gaps.
expect_by_variable <- function(cv, misses, piece, gaps, mode) {
  axis <- cv$fit$data$axes[[mode]]
  variable <- function(positions) {
    factor(match(piece_sites(piece, positions)$at[[mode]], axis$coords), seq_along(axis$coords))
  }
  errors <- c(tapply(misses, variable(scored_positions(cv$folds)), root_mean_square))
  counts <- c(table(variable(gaps)))[!is.na(errors)]
  if (sum(counts) > 0) cv$error <- root_mean_square(errors[!is.na(errors)], counts)
  replace(cv, "error_by_variable", list(stats::setNames(errors, label_text(axis$values))))
}
