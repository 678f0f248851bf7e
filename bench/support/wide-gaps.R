# Patterns of hidden cells. `along` is the longest ordered mode, or NA if there is none.

gap_patterns <- list(
  scattered = function(y, along) runif(length(y)) < 0.25,
  # About 120 cells are left, or a tenth, and at least two in every fibre of a labelled array.
  sparse = function(y, along, ordered) {
    if (length(y) < 250 || is.na(along)) {
      return(runif(length(y)) < 0.5)
    }
    if (all(ordered)) {
      return(runif(length(y)) > max(120 / length(y), if (length(ordered) == 1) 0.1 else 0))
    }
    kept <- max(2, ceiling(dim(y)[along] / 10))
    on_fibres(y, along, function(n) !seq_len(n) %in% sample(n, kept))
  },
  regular = function(y, along) {
    level <- slice.index(y, along)
    level %% 3 != 1 & level != dim(y)[along]
  },
  outages = function(y, along) {
    on_fibres(y, along, function(n) {
      width <- max(2, round(min(n / 10, sqrt(n))))
      starts <- 1 + sample(n - width - 1, max(1, round(0.2 * n / width)))
      seq_len(n) %in% outer(starts, seq_len(width) - 1, "+")
    })
  },
  # Fibres stop at different levels; a single series just stops.
  dropout = function(y, along) {
    single <- length(dim(y)) == 1
    share <- function() if (single) 0.93 else min(1, runif(1, 0.5, 1.2))
    on_fibres(y, along, function(n) seq_len(n) > n * share())
  },
  ends = function(y, along) slice.index(y, along) > 0.88 * dim(y)[along]
)

# What lies beyond the data is partly luck, so there only the intervals are judged. Four share
# prices that stop are as much a forecast as one series that does.
is_extrapolation <- function(case) {
  is_forecast <- length(dim(case$y)) == 1 || case$name == "stocks"
  case$pattern == "ends" || (case$pattern == "dropout" && is_forecast)
}

on_fibres <- function(y, along, hide) {
  order <- c(along, seq_along(dim(y))[-along])
  hidden <- replicate(length(y) / dim(y)[along], hide(dim(y)[along]))
  aperm(array(hidden, dim(y)[order]), order(order))
}

# The hidden cells, or none if the pattern does not suit the array.
hide_in <- function(case, pattern) {
  y <- case$y
  along <- if (any(case$ordered)) which.max(dim(y) * case$ordered) else NA
  needs_order <- !pattern %in% c("scattered", "sparse")
  if ((is.na(along) && needs_order) || (pattern == "ends" && length(dim(y)) == 1)) {
    return(logical(length(y)))
  }
  hide <- gap_patterns[[pattern]]
  c(if (pattern == "sparse") hide(y, along, case$ordered) else hide(y, along)) & !is.na(c(y))
}

wide_case <- function(name, make, pattern, seed) {
  seed <- seed + sum(utf8ToInt(paste(name, pattern)))
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  case <- make()
  y <- case$y
  hidden <- hide_in(case, pattern)
  x <- replace(y, hidden, NA)
  # Nothing is known of a label without an observation, so it is not scored.
  for (k in which(!case$ordered)) hidden <- hidden & apply(!is.na(x), k, any)[slice.index(x, k)]
  unit <- if (case$variables) apply(y, 2, sd, na.rm = TRUE)[col(y)] else sd(y, na.rm = TRUE)
  if (sum(hidden) >= 5) {
    c(case, list(
      name = name, pattern = pattern, x = case$spoil(x), clean = x, hidden = c(hidden),
      unit = rep_len(unit, length(y))
    ))
  }
}

wide_cases <- function(seed) {
  arrays <- c(generated_arrays, real_arrays)
  cases <- list()
  for (name in chosen_arrays(names(arrays))) {
    for (pattern in names(gap_patterns)) {
      cases[[paste(name, pattern)]] <- wide_case(name, arrays[[name]], pattern, seed)
    }
  }
  cases
}
