# Counts, proportions and positive values, whose loss is half the deviance of a family. The fit is
# then the linear predictor. Everything but the final solve works on the Gaussian problem that has
# the same slope and curvature: the working response and weights of a step of Fisher scoring.

family_links <- c(gaussian = "identity", poisson = "log", binomial = "logit", Gamma = "log")

# Dispersion is always estimated, so a quasi-family is the same as its namesake.
family_name <- function(family) sub("^quasi", "", family$family %||% "gaussian")

# The family object, or NULL for the Gaussian.
check_family <- function(family) {
  if (is.function(family)) family <- family()
  if (!is.null(family) && !inherits(family, "family")) {
    abort("`family` must be a family such as `poisson()`, not ", describe_value(family), ".")
  }
  if (!is.null(family) && !identical(unname(family_links[family_name(family)]), family$link)) {
    abort(
      "`family` must be `gaussian()`, `poisson()`, `binomial()` or `Gamma(\"log\")`, not ",
      family$family, " with the ", family$link, " link."
    )
  }
  if (family_name(family) != "gaussian") family
}

check_family_loss <- function(family, loss, scale) {
  if (is.null(family) && loss == "deviance") abort("`loss = \"deviance\"` needs a `family`.")
  scales <- isTRUE(scale) || !all(scale %in% c(FALSE, 1))
  if (!is.null(family) && (loss == "huber" || scales)) {
    abort("A `family` has its own loss and variance, so leave `loss` and `scale` out.")
  }
}

check_family_values <- function(data, family) {
  holding(data)$piece(data, "They take no `family`.")
  y <- single_values(data)
  rule <- switch(family_name(family),
    poisson = list(y < 0, "values of at least 0", "Set a code for \"missing\" to NA."),
    Gamma = list(y <= 0, "positive values", "With zeros, use `poisson()`."),
    binomial = list(
      y < 0 | y > 1, "proportions from 0 to 1", "Divide by the trials, and give those as `weights`."
    )
  )
  wrong <- which(rule[[1]])[1]
  if (!is.na(wrong)) {
    place <- if (is_long(data)) paste("row", wrong) else describe_cell(data, wrong)
    abort(
      "The ", family$family, " family takes ", rule[[2]], ", but `x` has ", format(y[wrong]),
      " at ", place, ". ", rule[[3]]
    )
  }
  if (family$variance(mean(y, na.rm = TRUE)) == 0) {
    abort("Every value is ", max(y, na.rm = TRUE), ", so the linear predictor would be infinite.")
  }
}

# Whether the values times their weights are whole numbers of events, as opposed to rates or shares.
are_counts <- function(data, family) {
  weights <- if (is_long(data)) data$source$weights else data$weights
  events <- single_values(data) * (weights %||% 1)
  family_name(family) != "Gamma" && all(abs(events - round(events)) < 1e-6, na.rm = TRUE)
}

# By value of the piece. Half a count keeps it finite.
starting_predictor <- function(data, family) {
  piece <- holding(data)$piece(data)
  y <- c(piece$values)
  trials <- c(piece$weights %||% 1)
  switch(family_name(family),
    gaussian = y,
    binomial = stats::qlogis((trials * y + 1 / 2) / (trials + 1)),
    log(pmax(y, min(y[y > 0], na.rm = TRUE) / 2))
  )
}

# The data without their terms, as the working response less what is `known` of it. That and the
# linear `predictor` have a number for each value of the piece.
working_data <- function(data, family, predictor, known) {
  values <- single_values(data)
  if (!is.null(family)) {
    predictor <- by_single_value(data, predictor)
    mean <- family$linkinv(predictor)
    slope <- family$mu.eta(predictor)
    values <- predictor + (values - mean) / slope
    weights <- replace(0 * values + slope^2 / family$variance(mean), is.na(values), 0)
    data <- replace(add_weights(data, weights), "counts", are_counts(data, family))
  }
  data$terms <- NULL
  holding(data)$with_values(data, values - by_single_value(data, known))
}

# The data as the solver takes them, with what is `known` of their linear predictor.
solved_data <- function(data, family, known) {
  if (!is.null(family)) {
    return(replace(data, "offset", list(replace(known, is.na(known), 0))))
  }
  if (is.null(data$terms)) data else working_data(data, NULL, NULL, known)
}

# Newton's steps converge long before this, and a level of zeros ends this far below its start.
centring_steps <- 8

# The centre that an `estimator` stands for: that with the least deviance.
family_centre <- function(estimator, data, family, known) {
  if (!is.function(estimator)) {
    return(estimator)
  }
  predictor <- starting_predictor(data, family)
  for (step in seq_len(centring_steps)) {
    working <- holding(data)$piece(working_data(data, family, predictor, known))
    center <- estimator(level_store(working, data), 0)
    predictor <- known + column_by_value(center, data)
  }
  center
}

# A loss is a mean over the weights, so the same penalties count for more or less when those change.
reweighted_penalties <- function(settings, from, to) {
  total <- function(data) {
    piece <- holding(data)$piece(data)
    sum((piece$weights %||% 1) * !is.na(piece$values))
  }
  penalties <- c("lambda", "mu")
  replace(settings, penalties, lapply(settings[penalties], `*`, total(from) / total(to)))
}

# The core takes the values as they are, and adds the centre and the offset to the fit.
pose_deviance <- function(store) {
  standard <- store$model$standard
  list(
    store = store$methods$core(store, 0, 1), lower = double(), upper = double(), unit = 1,
    offset = c(store$methods$at_sites(store, standard$center)) + store$offset, standard = standard,
    summarised = FALSE, control = store$model$control
  )
}
