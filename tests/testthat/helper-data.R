# A small smooth spectrum on uneven axes, with three gaps.
small_spectrum <- function(emission = c(300, 302, 304, 310, 325, 330),
                           excitation = c(250, 252.5, 255, 260, 275)) {
  x <- outer(emission, excitation, function(em, ex) sin(em / 20) * cos(ex / 15) + em / 300)
  dimnames(x) <- list(emission = emission, excitation = excitation)
  replace(x, c(2, 9, 17), NA)
}

# An array with numeric dimnames as a table with a row per cell.
long_table <- function(x) {
  levels <- lapply(dimnames(x), utils::type.convert, as.is = TRUE)
  cbind(expand.grid(levels, stringsAsFactors = FALSE), y = as.vector(x))
}

# The axis that these dimnames give.
axis_of <- function(levels, name = "m", ...) {
  x <- array(seq_along(levels), length(levels), stats::setNames(list(levels), name))
  std_data(x, ...)$axes[[1]]
}

expect_same_grid <- function(data, clean) {
  testthat::expect_equal(data$values, clean$values)
  for (field in c("kind", "coords")) {
    testthat::expect_equal(
      unname(lapply(data$axes, `[[`, field)), unname(lapply(clean$axes, `[[`, field))
    )
  }
}

# The input with -1 in its gaps.
mark_gaps <- function(x, ...) {
  data <- std_data(x, ...)
  fill_input(data, array(-1, dim(data$values)))
}

marked <- function(x) replace(x, is.na(x), -1)
