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

visits <- with_seed(1, data.frame(who = gl(30, 4), t = runif(120), z = rnorm(120)))
visits$value <- with(visits, sin(as.integer(who)) + cos(as.integer(who)) * t + z / 2)
visits$count <- with_seed(1, rpois(120, exp(1 + visits$value / 2)))
sparse <- std_fit(visits[1:4], 0.01, covariates = "z")
counted <- std_fit(visits[-4], 0.01, value = "count", family = poisson(), offset = "z")

scatter <- with_seed(1, data.frame(a = runif(400), b = runif(400), c = runif(400)))
scatter$value <- scatter$a * scatter$b + scatter$c
scattered <- std_fit(scatter, 1e-3, basis = basis_cosine(4))

tuned <- std_cv(x)
pair <- x[, , 1:2] * rep(c(1, 100), each = 6 * 21)
dimnames(pair)$excitation <- c("small", "large")
variables <- std_fit(pair, 0.01, center = "excitation", scale = "excitation")
pcas <- lapply(list(sparse = sparse, counts = counted, pair = variables, surface = fit), std_fpca)

requests <- c(
  list(
    list(fit, "errors"), list(fit, "errors", modes = "emission"), list(mapped),
    list(mapped, "errors", slices = list(day = 1:2)), list(mapped, modes = 1:2),
    list(fit), list(fit, slices = list(who = c("a", "f"))), list(fit, modes = c("who", "emission")),
    list(fit, modes = "emission"), list(fit, "factors"), list(fit, "values"),
    list(cv, "validation"), list(tuned), list(tuned, "validation"),
    list(fit, "errors", modes = "who"),
    list(std_cv(x[1, , ], lambda = 0.01, mu = 0, adapt = 0), "validation"),
    list(std_fit(c(a = 1, b = 2, c = 4), 0.1)),
    list(std_fit(matrix(3, 4, 2), 0.1), contours = TRUE),
    list(std_fit(x[1, , 1], 0.01, coords = list(as.Date("2020-01-01") + 30 * 0:20)), "factors"),
    list(std_cv(c(NA, 1, NA))), list(sparse, "errors"), list(sparse, modes = 2:1), list(counted),
    list(counted, "errors", slices = list(who = "3")), list(scattered), list(variables),
    list(fit, "leverage"), list(counted, "leverage"), list(std_tucker(fit)),
    list(std_tucker(fit, ranks = 2), "variance"),
    list(fit, main = "50% {of} it", col = "red", zlim = c(4, 6), xlim = c(350, 380), contours = 5),
    list(sparse, col = 2:3, pch = 2, cex = 2, lwd = 3, xlab = "x", ylab = "y", ylim = c(0, 1)),
    list(pcas$sparse, "scores", components = 1)
  ),
  Map(list, rep(pcas, each = 3), c("components", "scores", "trajectories"))
)

# The layers of one kind in a panel.
layers_of <- function(picture, panel, kind) {
  Filter(function(layer) layer$kind == kind, picture$panels[[panel]]$layers)
}

titles_of <- function(picture) vapply(picture$panels, `[[`, "", "title")

test_that("slices are sorted along their axes, with the gaps marked", {
  picture <- fit_picture(fit, "slices", c("excitation", "emission"), list(who = "e"))
  data <- layers_of(picture, 1, "cells")
  expect_equal(data[[2]]$y, seq(338.5, 401.5, 3))
  expect_equal(data[[2]]$x[1:5], c(249, 251, 253, 257, 263))
  expect_equal(data[[2]]$values, t(x["e", 21:1, ]), ignore_attr = TRUE)
  expect_equal(!is.na(data[[1]]$values), is.na(data[[2]]$values))
  fitted <- layers_of(picture, 2, "cells")[[1]]$values
  expect_equal(fitted, t(fitted(fit)["e", 21:1, ]), ignore_attr = TRUE)
  expect_equal(titles_of(picture), paste0(c("Data", "Fit", "Residual"), "\nwho = e"))
})

test_that("a tuned fit first shows its data, its fill and its uncertainty", {
  expect_equal(sub("\n.*", "", titles_of(fit_picture(tuned))), c("Data", "Fit", "Standard error"))
  curve <- fit_picture(tuned, modes = "emission", slices = list(who = "a", excitation = 250))
  band <- layers_of(curve, 1, "polygon")[[1]]
  grid <- list(who = "a", emission = unique(band$x), excitation = 250)
  expected <- predict(tuned, grid = grid, interval = "prediction")
  expect_equal(band$y, c(expected$lwr, rev(expected$upr)))
})

test_that("a map of stations keeps its aspect, and has the fit's standard errors", {
  picture <- fit_picture(mapped, "errors", NULL, list(day = 2))
  axes <- map_axes(mapped$data$axes[[1]])
  expected <- predict(mapped, grid = c(grid_coords(axes), day = 2), se.fit = TRUE)
  expect_equal(c(layers_of(picture, 3, "cells")[[1]]$values), c(expected$se.fit))
  points <- layers_of(picture, 1, "points")[[2]]
  day <- stations[stations$day == 2, ]
  expect_equal(points$values[order(points$x)], day$value[order(day$lon)])
  expect_equal(picture$panels[[1]]$aspect, 2, tolerance = 0.03)
  expect_equal(map_aspect(rev(axes)), 1 / 2, tolerance = 0.03)
})

test_that("sparse and scattered data are points, all of them", {
  points <- layers_of(fit_picture(sparse), 1, "points")[[1]]
  expect_equal(points[c("x", "y")], list(x = visits$t, y = visits$value))
  picture <- fit_picture(scattered, slices = list(c = 0.5))
  expect_equal(layers_of(picture, 1, "points")[[1]]$values, scatter$value)
  expect_equal(layers_of(picture, 3, "points")[[1]]$values, residuals(scattered))
})

test_that("a covariate that is unknown between visits is held at its mean", {
  picture <- fit_picture(sparse, modes = "t", slices = list(who = "3"))
  line <- layers_of(picture, 1, "lines")[[1]]
  at <- setdiff(line$x, c(visits$t, NA))
  expected <- predict(sparse, data.frame(who = "3", t = at, z = mean(visits$z)))
  expect_equal(line$y[match(at, line$x)], expected)
  expect_match(picture$caption, "unknown: z")
  expect_equal(layers_of(picture, 2, "points")[[1]]$y, residuals(sparse)[visits$who == "3"])
})

test_that("variables in different units get rulers of their own", {
  picture <- style_picture(fit_picture(variables, "errors", slices = list(who = "a")), list())
  expect_length(picture$panels, 2)
  expect_gt(picture$panels[[2]]$y$limits[1], 10 * picture$panels[[1]]$y$limits[2])
})

test_that("contours follow the fit, and the user's style is applied", {
  picture <- fit_picture(fit, contours = TRUE)
  lines <- layers_of(picture, 2, "lines")[[1]]
  heights <- predict(fit, data.frame(who = "c", emission = lines$x, excitation = lines$y))
  levels <- pretty(picture$scales[[1]]$limits, 10)
  expect_lt(median(apply(abs(outer(na.omit(heights), levels, "-")), 1, min)), diff(levels)[1] / 10)
  style <- check_style(main = "M", col = c("red", "blue"), zlim = 5:6, xlab = "nm")
  styled <- style_picture(picture, style)
  expect_equal(styled$scales[[1]]$colours[c(1, 127)], c("#FF0000", "#0000FF"))
  expect_equal(range(layers_of(styled, 2, "cells")[[1]]$values), c(5, 6))
  expect_equal(c(styled$title, styled$panels[[3]]$x$name), c("M", "nm"))
})

test_that("leverage and residual each find their kind of outlier", {
  samples <- with_gaps(spectra(who = paste0("s", 1:30)))
  samples["s4", , ] <- 6 * samples["s4", , ]
  samples["s9", , ] <- samples["s9", , ] + with_seed(1, rnorm(21 * 8, sd = 0.5))
  picture <- fit_picture(std_fit(samples, 1e-3), "leverage", components = 3)
  points <- layers_of(picture, 1, "points")[[1]]
  expect_equal(c(which.max(points$x), sum(points$x)), c(4, 3))
  expect_true(all(c("s4", "s9") %in% layers_of(picture, 1, "text")[[1]]$labels))
  expect_equal(which.max(replace(points$y, 4, 0)), 9)
})

test_that("a decomposition is drawn as it was evaluated", {
  tucker <- std_tucker(fit, grid = list(emission = 350:360), deriv = c(emission = 1))
  line <- layers_of(tucker_picture(tucker, "factors", "emission", 2), 1, "lines")[[2]]
  expect_equal(line$y, c(tucker$factors$emission[, 2], NA), ignore_attr = TRUE)
})

test_that("functional components are the mean plus and minus two deviations, by variable", {
  pca <- pcas$pair
  picture <- fpca_picture(pca, "components", 1, NULL, NULL, 0.95, FALSE)
  plus <- layers_of(picture, 2, "lines")[[2]]
  large <- pca$grid$excitation == "large"
  expected <- (pca$mean + 2 * sqrt(pca$values[1]) * pca$functions[, 1])[large]
  expect_equal(approx(plus$x, plus$y, pca$grid$emission[large])$y, expected, ignore_attr = TRUE)
})

test_that("trajectories have their subject's observations, and the band of std_scores()", {
  pca <- std_fpca(std_fit(visits[c(1, 2, 4)], 0.01), grid = list(t = range(visits$t)))
  picture <- fpca_picture(pca, "trajectories", NULL, c(7, 2), NULL, 0.8, FALSE)
  own <- visits[visits$who == "2", c(1, 2, 4)]
  expect_equal(layers_of(picture, 2, "points")[[1]][c("x", "y")], list(x = own$t, y = own$value))
  expected <- std_scores(pca, droplevels(own), interval = "confidence", level = 0.8)
  band <- layers_of(picture, 2, "polygon")[[1]]
  expect_equal(band$y[c(1, length(band$y))], c(expected$lwr[1], expected$upr[1]))
})

test_that("validation has a curve of the best candidates for each setting that was tuned", {
  panels <- validation_curves(path)
  expect_equal(vapply(panels, `[[`, "", "name"), c("Adaptations", "mu", "lambda"))
  expect_equal(panels[[1]]$curve$lower, c(3.9, 0.9))
  expect_equal(panels[[2]]$curve$error, c(2, 1))
  lambda <- panels[[3]]
  expect_equal(lambda$curve$position[-1], c(-2, -1))
  expect_equal(lambda$ticks$labels[lambda$ticks$at == lambda$curve$position[1]], "0")
  traded <- validation_curves(transform(path, lambda = c(0, 0, 0, 0.1, 0.1)))[[2]]
  expect_equal(traded$curve$error, c(2, 3))
  expect_length(validation_curves(path[5, ]), 1)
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
  expect_equal(nrow(gaps), sum(is.na(x["c", , ])))
  built <- ggplot2::ggplot_build(ggplot2::autoplot(fit, "factors"))$layout$panel_params
  expect_equal(built[[1]]$x$get_labels(), letters[1:6])
  expect_equal(as.numeric(built[[2]]$x$get_labels()), unname(built[[2]]$x$get_breaks()))
})

test_that("impossible pictures name their cause", {
  expect_error(plot(fit, "validation"), "std_cv")
  expect_error(plot(fit, modes = 1:3), "one or two modes")
  expect_error(plot(fit, slices = list(emission = 352)), "which is drawn")
  expect_error(plot(fit, modes = 1:2, slices = list(excitation = 251)), "not a level")
  expect_error(plot(std_fit(x, 1e3, center = TRUE), "factors"), "no components")
  expect_error(plot(fit, colour = "red"), "Unknown argument \"colour\"")
  expect_error(plot(fit, col = "reddish"), "`col` must be colours")
  expect_error(plot(fit, xlim = 3), "`xlim` must be two")
  expect_error(plot(fit, main = 1:2), "`main` must be one string")
  expect_error(plot(fit, contours = "yes"), "`contours`")
  expect_error(plot(fit, "leverage", modes = 1:2), "one mode")
  expect_error(plot(pcas$sparse, components = 99), "`components` must be whole numbers from 1")
  expect_error(plot(pcas$sparse, "trajectories", subjects = "nobody"), "\"nobody\", but")
})
