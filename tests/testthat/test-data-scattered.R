test_that("scattered points reach the oracle's optimum at their own coordinates", {
  table <- scattered_table(200)
  weights <- rep(1:4, 50)
  basis <- list(basis_cosine(4, 1), basis_bspline(5), basis_fourier(3))
  for (penalty in c("overlapped", "latent")) {
    fit <- std_fit(table, 0.005, basis = basis, weights = weights, penalty = penalty)
    expect_null(fit$data$values)
    expect_optimal(fit, problem = oracle_points(fit, table, weights))
  }
})

test_that("subjects with their own times give the ridge's closed form", {
  withr::local_seed(1)
  table <- data.frame(subject = rep(1:60, each = 160))
  table$day <- as.Date("2024-01-01") + runif(9600, 0, 99)
  table$value <- sin(as.double(table$day) / 20) * table$subject / 60 + rnorm(9600, sd = 0.1)
  table$value[table$subject == 7] <- NA
  fit <- std_fit(table, 0, 1e-3, basis_cosine(4, 1), control = std_control(tol = 1e-10))
  problem <- oracle_points(fit, table[table$subject != 7, ])
  ridge <- diag(2e-3 * nobs(fit), 240)
  w <- solve(crossprod(problem$gamma) + ridge, crossprod(problem$gamma, problem$y))
  expect_null(fit$data$values)
  expect_equal(c(coef(fit)), c(w), tolerance = 1e-5)
  expect_warning(estimate <- predict(fit), "no observation at \"7\"")
  expect_equal(is.na(estimate), table$subject == 7)
})

test_that("std_cv() on scattered points finds the field, and leaves the random stream alone", {
  table <- scattered_table(2000)
  withr::local_seed(3)
  stream <- .Random.seed
  cv <- std_cv(table)
  expect_identical(.Random.seed, stream)
  fresh <- scattered_table(500, noise = 0, seed = 2) * 0.98 + 0.01
  expect_lt(sqrt(mean((predict(cv, fresh) - smooth_field(fresh))^2)), 0.03)
  expect_equal(cv$error, 0.1, tolerance = 0.1)
  expect_output(print(summary(cv)), "2,000 scattered points.*anywhere from.*3 folds")
  by_row <- std_cv(table, basis = basis_cosine(6), adapt = 0, folds = rep_len(0:2, 2000))
  expect_equal(by_row$folds, 2)
})

test_that("a few sensors anywhere, read at the same times, get bases of a modest size", {
  sensors <- scattered_table(280)[c("a", "b")]
  table <- merge(sensors, data.frame(c = 1:70 / 70))
  table$value <- smooth_field(table) + with_seed(1, rnorm(nrow(table), sd = 0.1))
  cv <- std_cv(table, 0, 1e-4, list(c = basis_cosine(5)), modes = 1:3, adapt = 0, folds = 2)
  expect_lt(length(coef(cv)), 8e5)
  expect_lt(sqrt(mean((fitted(cv) - smooth_field(table))^2)), 0.03)
})

test_that("methods on scattered points work by row, or refuse with the cause", {
  table <- scattered_table(1200)
  table$value[c(3, 9)] <- NA
  table$a[9] <- NA
  fit <- std_fit(table, 1e-3, basis = basis_cosine(6, 1))
  expected <- append(predict(fit, table[-9, ]), NA, after = 8)
  expect_equal(fitted(fit), expected)
  expect_equal(residuals(fit), table$value - expected)
  expect_equal(std_impute(fit)$value, replace(table$value, 3, expected[3]))
  expect_equal(augment(fit)$.fitted, expected)
  expect_equal(glance(fit)$nobs, 1198)
  expect_output(print(summary(fit)), "RMSE 0.1")
  expect_output(print(fit$data), "1,198 scattered points")
  expect_equal(dim(predict(fit, grid = list(a = 0.5, b = 1:2 / 3))), c(1, 2, 256))
  expect_equal(nrow(tidy(fit)), sum(std_tucker(fit)$ranks))
  withr::local_pdf(NULL)
  expect_no_error(plot(fit))

  expect_error(std_scores(fit, table, "a"), "not held on a grid")
  expect_error(std_fit(table, 1e-3, exclude = table$b > 0.5), "`exclude` by cell")
  expect_error(std_fit(table, 1e-3, basis = basis_identity()), "no levels for the identity")
  expect_error(std_fit(table, 1e-3, center = "a"), "no levels for `center`")
})
