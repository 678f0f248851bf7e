# Functional data: principal components, derivatives, families and effects.

# Each subject has 2 to 6 visits. The `mean`, the `functions` and their variances are the truth.
sparse_studies <- list(
  waves = list(
    mean = function(t) t + sin(2 * pi * t), values = c(1, 0.4), noise = 0.3,
    functions = function(t) sqrt(2) * cbind(cos(pi * t), sin(2 * pi * t) - 0.8488 * cos(pi * t))
  ),
  lines = list(
    mean = function(t) 2 * exp(-3 * t), values = c(1, 0.2), noise = 0.5,
    functions = function(t) cbind(1, sqrt(12) * (t - 0.5))
  ),
  fourier = list(
    mean = function(t) 4 * (t - 0.5)^2, values = c(1, 0.5, 0.25), noise = 0.2,
    functions = function(t) sqrt(2) * cbind(sin(2 * pi * t), cos(2 * pi * t), sin(4 * pi * t))
  )
)

draw_visits <- function(study, subjects = 200) {
  id <- rep(seq_len(subjects), sample(2:6, subjects, TRUE))
  t <- c(0, 1, runif(length(id) - 2))
  scores <- matrix(rnorm(subjects * length(study$values)), subjects) %*% diag(sqrt(study$values))
  signal <- study$mean(t) + rowSums(study$functions(t) * scores[id, ])
  visit_rows(id, t, signal + rnorm(length(t), sd = study$noise))
}

# Root mean squares: of the mean, of the eigenfunctions up to sign, and of the log eigenvalues.
component_errors <- function(study, t, mean, functions, values) {
  truth <- eigen(study$functions(t) %*% (study$values * t(study$functions(t))) / length(t), TRUE)
  k <- seq_along(study$values)
  wanted <- truth$vectors[, k] * sqrt(length(t))
  found <- cbind(functions, 0, 0)[, k]
  found <- sweep(found, 2, sign(colSums(found * wanted) + 1e-12), "*")
  rms <- function(x) sqrt(base::mean(x^2))
  c(rms(mean - study$mean(t)), rms(found - wanted), rms(c(values, 0, 0)[k] / truth$values[k] - 1))
}

compare_components <- function(study) {
  rows <- draw_visits(study)
  peer <- suppressWarnings(fdapace_model(rows))
  t <- peer$workGrid
  ours <- std_fpca(tune_quietly(rows), grid = list(t = t), components = 3)
  c(
    component_errors(study, t, ours$mean, ours$functions, ours$values),
    component_errors(study, t, peer$mu, peer$phi, peer$lambda)
  )
}

judge_sparse_components <- function() {
  parts <- c("mean", "functions", "values")
  rows <- measure_each(sparse_studies, c(parts, paste0("pace_", parts)), function(study) {
    set.seed(1)
    rowMeans(replicate(10, compare_components(study)))
  })
  for (part in parts) {
    ratios <- rows[[part]] / rows[[paste0("pace_", part)]]
    verdict(paste("functional:", part, "error / fdapace's, worst"), max(ratios), must = 1)
  }
}

judge_dense_components <- function() {
  daily <- fda::CanadianWeather$dailyAv[, , "Temperature.C"]
  basis <- fda::create.fourier.basis(c(0, 365), 65)
  peer <- fda::pca.fd(fda::smooth.basis(fda::day.5, daily, basis)$fd, 3)
  cv <- tune_quietly(daily, coords = list(day = fda::day.5, station = NULL))
  ours <- std_fpca(cv, components = 3)
  overlaps <- abs(colSums(ours$functions * fda::eval.fd(fda::day.5, peer$harmonics)))
  verdict("functional: weather, least overlap with fda's harmonics", min(overlaps), ">=", 0.99)
  apart <- abs(ours$values / peer$values[1:3] - 1)
  verdict("functional: weather, eigenvalues' largest relative difference", max(apart), must = 0.05)
}

judge_growth <- function() {
  age <- fda::growth$age
  heights <- `dimnames<-`(fda::growth$hgtf, list(age = age, child = colnames(fda::growth$hgtf)))
  ages <- seq(1, 18, 0.05)
  changes <- function(acceleration) mean(colSums(diff(sign(acceleration)) != 0))
  basis <- fda::create.bspline.basis(range(age), norder = 6, breaks = age)
  peer <- fda::smooth.basis(age, heights, fda::fdPar(basis, 4, 0.1))$fd
  verdict("functional: sign changes of acceleration, fda", changes(fda::eval.fd(ages, peer, 2)))
  fits <- list(
    default = tune_quietly(heights), splines = tune_quietly(heights, basis = basis_bspline()),
    "12 splines" = tune_quietly(heights, basis = basis_bspline(12), adapt = 0)
  )
  for (name in names(fits)) {
    acceleration <- predict(fits[[name]], grid = list(age = ages), deriv = c(age = 2))
    verdict(paste("functional: the same,", name), changes(acceleration))
  }
}

# One visit of each patient is held out, 30 times over.
judge_counts <- function() {
  epil <- transform(MASS::epil, subject = factor(MASS::epil$subject))
  models <- list(plain = NULL, covariates = c("trt", "lbase"))
  columns <- c("rmse", "deviance", "mgcv_rmse", "mgcv_deviance")
  rows <- measure_each(models, columns, function(terms) {
    set.seed(100)
    formula <- reformulate(c("period", terms, "s(subject, bs = 're')"), "y")
    rowMeans(replicate(30, {
      held <- ave(runif(nrow(epil)), epil$subject, FUN = rank) == 1
      training <- epil[!held, c("y", "subject", "period", terms)]
      ours <- tune_quietly(training, value = "y", family = poisson(), covariates = terms)
      peer <- mgcv::gam(formula, poisson(), training, method = "REML")
      unlist(lapply(list(ours, peer), function(fit) {
        mean <- c(predict(fit, epil[held, ], type = "response"))
        y <- epil$y[held]
        c(sqrt(base::mean((mean - y)^2)), base::mean(poisson()$dev.resids(y, mean, 1)))
      }))
    }))
  })
  verdict("functional: epil, RMSE / mgcv's, worse model", max(rows$rmse / rows$mgcv_rmse), must = 1)
  verdict("functional: the same, deviance", max(rows$deviance / rows$mgcv_deviance), must = 1)
}

# The median relative error of Tasmania's death rates up to age 89, with a fifth of the cells
# hidden.
judge_rates <- function() {
  rates <- package_data("tasmale", "fds")$tasmale$y
  rows <- data.frame(age = c(row(rates)), year = c(col(rates)), value = c(rates))
  rows <- rows[is.finite(rows$value), ]
  set.seed(1)
  held <- runif(nrow(rows)) < 0.2
  asked <- rows[held & rows$value > 0 & rows$age <= 90, ]
  families <- list(quasipoisson = quasipoisson(), Gamma = Gamma("log"))
  found <- measure_each(families, c("error", "mgcv"), function(family) {
    training <- rows[!held & (rows$value > 0 | family$family != "Gamma"), ]
    peer <- mgcv::bam(value ~ te(age, year, k = c(20, 8)), family, training, discrete = TRUE)
    vapply(list(tune_quietly(training, family = family), peer), function(fit) {
      median(abs(predict(fit, asked, type = "response") / asked$value - 1))
    }, 0)
  })
  verdict("functional: death rates, error / mgcv's", max(found$error / found$mgcv), must = 1)
}

# A group's effect of 0.5 and a dose's of 0.2, which changes from visit to visit.
effect_study <- function(subjects, family = gaussian()) {
  function() {
    rows <- draw_visits(sparse_studies$lines, subjects)
    rows$group <- as.integer(rows$id) %% 2
    rows$dose <- rnorm(nrow(rows)) + rows$t
    rows$value <- rows$value + 0.5 * rows$group + 0.2 * rows$dose
    if (family$family == "poisson") rows$value <- rpois(nrow(rows), exp(rows$value))
    fit <- std_fit(rows, 0.1,
      family = family, covariates = c("group", "dose"), control = one_thread()
    )
    effects <- tidy(fit, conf.int = TRUE)
    effects$conf.low <= c(0.5, 0.2) & c(0.5, 0.2) <= effects$conf.high
  }
}

judge_effects <- function() {
  studies <- list(
    "20 subjects" = effect_study(20), "80 subjects" = effect_study(80),
    "80 subjects' counts" = effect_study(80, poisson())
  )
  rows <- measure_each(studies, c("group", "dose"), function(study) {
    set.seed(1)
    rowMeans(replicate(200, study()))
  })
  verdict("functional: effects' 95% intervals, least coverage", min(rows), ">=", must = 0.9)
  verdict("functional: the same, greatest", max(rows), must = 0.98)
}

section_functional <- function() {
  judge_sparse_components()
  judge_dense_components()
  judge_growth()
  judge_counts()
  judge_rates()
  judge_effects()
}
