x <- with_gaps(spectra())
fit <- std_fit(x, 0.01)
path <- data.frame(
  adapt = c(0, 1, 1, 1, 1), lambda = c(0, 0, 0.01, 0.1, 0.1), mu = c(1, 1, 0, 0, 1),
  error = c(4, 3, 2, 5, 1), se = 0.1, chosen = 1:5 == 5
)
cv <- structure(list(fit = fit, error = 1, path = path), class = "std_cv")

stations <- with_seed(1, merge(cbind(lon = runif(12), lat = 60 + runif(12)), cbind(day = 1:6)))
stations$value <- replace(stations$lon * stations$day, 3, NA)
mapped <- std_fit(stations, 0.01)

requests <- list(
  list(fit, "errors"), list(fit, "errors", modes = "emission"), list(mapped),
  list(mapped, "errors", slices = list(day = 1:2)), list(mapped, modes = 1:2),
  list(fit), list(fit, slices = list(who = c("a", "f"))), list(fit, modes = c("who", "emission")),
  list(fit, modes = "emission"), list(fit, "factors"), list(fit, "values"), list(cv),
  list(std_cv(x)), list(std_cv(x[1, , ], lambda = 0.01, mu = 0, adapt = 0)),
  list(std_fit(c(a = 1, b = 2, c = 4), 0.1)), list(std_fit(matrix(3, 4, 2), 0.1)),
  list(std_fit(x[1, , 1], 0.01, coords = list(as.Date("2020-01-01") + 30 * 0:20)), "factors")
)

test_that("slices are sorted along their axes, with the gaps marked", {
  picture <- picture_data(fit, "slices", c("excitation", "emission"), list(who = "e"), 4)
  slice <- picture$slices[[1]]
  expect_equal(picture$axes$emission$coords, seq(340, 400, 3))
  expect_equal(slice$Data, t(x["e", 21:1, ]), ignore_attr = TRUE)
  expect_equal(slice$Fit, t(fitted(fit)["e", 21:1, ]), ignore_attr = TRUE)
  expect_equal(slice$gaps, is.na(slice$Data))
  expect_equal(slice$title, "who = e")
  expect_equal(cell_edges(picture$axes$excitation)[1:5], c(249, 251, 253, 257, 263))
})

test_that("a map of stations keeps its aspect, and has the fit's standard errors", {
  picture <- picture_data(mapped, "errors", NULL, list(day = 2), 4)
  grid <- c(grid_coords(picture$axes), day = 2)
  expected <- predict(mapped, grid = grid, se.fit = TRUE)
  expect_equal(c(picture$slices[[1]]$`Standard error`), c(expected$se.fit))
  expect_setequal(picture$slices[[1]]$points$Data, stations$value[stations$day == 2])
  expect_equal(map_aspect(picture$axes), 2, tolerance = 0.03)
  expect_equal(map_aspect(rev(picture$axes)), 1 / 2, tolerance = 0.03)
})

test_that("validation has a curve of the best candidates for each setting that was tuned", {
  panels <- validation_data(path)$panels
  expect_equal(vapply(panels, `[[`, "", "name"), c("Adaptations", "mu", "lambda"))
  expect_equal(panels[[1]]$curve$lower, c(3.9, 0.9))
  expect_equal(panels[[2]]$curve$error, c(2, 1))
  lambda <- panels[[3]]
  expect_equal(lambda$curve$position[-1], c(-2, -1))
  expect_equal(lambda$ticks$labels[lambda$ticks$at == lambda$curve$position[1]], "0")
  traded <- validation_data(transform(path, lambda = c(0, 0, 0, 0.1, 0.1)))$panels[[2]]
  expect_equal(traded$curve$error, c(2, 3))
  expect_length(validation_data(path[5, ])$panels, 1)
})

test_that("every picture is drawn silently and leaves the graphical parameters alone", {
  withr::local_pdf(NULL)
  par(mfrow = c(1, 2), mar = c(3, 3, 1, 1), cex = 0.7)
  settings <- c("mfrow", "mar", "cex", "mgp", "tcl", "xpd", "oma")
  before <- par(settings)
  for (request in requests) expect_silent(do.call(plot, request))
  expect_equal(par(settings), before)
})

test_that("autoplot draws the same pictures", {
  skip_if_not_installed("ggplot2", "3.4.0")
  withr::local_pdf(NULL)
  for (request in requests) expect_silent(ggplot2::ggplotGrob(do.call(ggplot2::autoplot, request)))
  gaps <- ggplot2::layer_data(ggplot2::autoplot(fit), 1)
  expect_equal(nrow(gaps), 2 * sum(is.na(x["c", , ])))
})

test_that("impossible pictures name their cause", {
  expect_error(plot(fit, "validation"), "std_cv")
  expect_error(plot(fit, modes = 1:3), "one or two modes")
  expect_error(plot(fit, slices = list(emission = 352)), "which is drawn")
  expect_error(plot(fit, modes = 1:2, slices = list(excitation = 251)), "not a level")
  expect_error(plot(std_fit(x, 1e3, center = TRUE), "factors"), "no components")
})
