# The real arrays of the field benchmark, and synthetic ones for timing.

# Per mode: "ordered", "periodic" or "label". Only masks and peers are told this.
field_modes <- list(
  amino = c("label", "ordered", "ordered"),
  dorrit = c("label", "ordered", "ordered"),
  kinetic = c("label", "ordered", "ordered", "ordered"),
  ozone = c("ordered", "ordered", "ordered"),
  colorado = c("ordered", "periodic", "label"),
  dogwalker = c("ordered", "ordered", "ordered"),
  adelaide = c("ordered", "label", "ordered"),
  landsat = c("ordered", "ordered", "label"),
  volcano = c("ordered", "ordered"),
  ndvi = c("ordered", "ordered", "ordered", "label")
)

# Left out while the tuning was designed, to show whether it carries over.
held_back <- c("kinetic", "adelaide", "dogwalker", "modis_vladivostok")

package_data <- function(name, package) {
  objects <- new.env()
  utils::data(list = name, package = package, envir = objects)
  objects
}

on_axes <- function(values, ...) array(as.numeric(values), unname(lengths(list(...))), list(...))

# kinetic and ndvi are in no current CRAN package.
cran_arrays <- list(
  amino = function() {
    amino <- package_data("amino", "rrcov3way")$amino
    names(dimnames(amino)) <- c("sample", "emission", "excitation")
    amino
  },
  dorrit = function() package_data("dorrit", "rrcov3way")$dorrit,
  ozone = function() plyr::ozone,
  colorado = function() {
    met <- package_data("COmonthlyMet", "fields")
    years <- 1948:1997
    on_axes(met$CO.tmax[met$CO.years %in% years, , 1:100],
      year = years, month = 1:12, station = met$CO.id[1:100]
    )
  },
  dogwalker = function() dog_walker(),
  adelaide = function() {
    demand <- package_data("SAelectdemand", "fds")$SAelectdemand$y
    on_axes(demand[, seq_len(7 * 156)], halfhour = 1:48, day = 1:7, week = 1:156)
  },
  landsat = function() {
    scene <- stars::read_stars(system.file("tif/L7_ETMs.tif", package = "stars"))[[1]]
    window <- 101:180
    on_axes(aperm(scene[window, window, ], c(2, 1, 3)),
      row = window, col = window, band = c(1:5, 7)
    )
  },
  volcano = function() on_axes(datasets::volcano, x = 10 * 1:87, y = 10 * 1:61)
)

field_array <- function(name) {
  if (name %in% names(cran_arrays)) {
    return(cran_arrays[[name]]())
  }
  file <- data_file("field", "data", paste0(name, ".rds"))
  if (!is.null(file)) {
    return(readRDS(file))
  }
  cat("Skipping", name, "which is in no CRAN package and not under BENCH_DATA.\n")
}

field_arrays <- function(arrays = names(field_modes)) {
  Filter(Negate(is.null), sapply(chosen_arrays(arrays), field_array, simplify = FALSE))
}

# A smooth array of low rank with noise, 30% of it missing.
synthetic_array <- function(extent) {
  x <- std_simulate(extent, pmin(extent, 4), sd = 0.5, seed = 1)$x
  set.seed(2)
  replace(x, runif(length(x)) < 0.3, NA)
}

synthetic_fit <- function(x, ...) std_fit(x, lambda = 1e-3, ..., control = one_thread())

shape_name <- function(extent) paste(as.integer(extent), collapse = " x ")

name_shapes <- function(...) stats::setNames(list(...), vapply(list(...), shape_name, ""))
