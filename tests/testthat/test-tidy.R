x <- with_gaps(spectra())
fit <- std_fit(x, 0.01)

test_that("tidy lists the components and the factors", {
  tucker <- std_tucker(fit)
  components <- tidy(fit)
  expect_equal(components$variance, unlist(tucker$variance, use.names = FALSE))
  first <- components$singular.value[components$mode == "who"][1]
  expect_equal(first, svd(matrix(fitted(fit), 6))$d[1])

  entry <- subset(tidy(fit, "factors"), mode == "emission" & coordinate == 352 & component == 2)
  expect_equal(entry$value, tucker$factors$emission["352", 2], ignore_attr = TRUE)
  expect_equal(nrow(tidy(std_fit(x, 1e3, center = TRUE), "factors")), 0)
})

test_that("glance is one row", {
  expect_equal(glance(fit)[c("nobs", "lambda")], data.frame(nobs = sum(!is.na(x)), lambda = 0.01))
})

test_that("augment keeps each value with its coordinates", {
  rows <- augment(fit)
  expect_named(rows, c("who", "emission", "excitation", "value", ".fitted", ".resid"))
  expect_equal(rows$.fitted, predict(fit, rows))
  expect_equal(rows$.resid, c(residuals(fit)))
  expect_equal(augment(fit, rows[9:3, 1:3]), rows[9:3, c(1:3, 5)])

  table <- rows[rev(seq(1, nrow(rows), 5)), 1:4]
  table <- rbind(table, table[1:9, ])
  long <- std_fit(table, 0.01)
  expect_equal(glance(long)$nobs, sum(!is.na(table$value)))
  expect_equal(augment(long)[1:5], cbind(table, .fitted = predict(long, table)))
})

test_that("broom's arguments are taken", {
  table <- long_table(small_spectrum())
  long <- std_fit(table, 0.01, value = "y")
  wider <- cbind(table, note = 1:30)
  expect_equal(augment(long, data = wider), cbind(wider, augment(long)[c(".fitted", ".resid")]))
  expect_error(augment(long, data = wider[-1, ]), "the 30 rows")
  expect_error(augment(long, data = wider[30:1, ]), "\"emission\" of `data`.*`newdata`")
  expect_identical(tidy(long, conf.int = FALSE, conf.level = 0.9), tidy(long))
  expect_error(tidy(long, conf.int = TRUE), "no intervals")
})
