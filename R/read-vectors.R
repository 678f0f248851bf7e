# Other packages' vectors, whose numbers mean something else than they seem to. Each package
# converts its own.

# `x` without its class, if that is integer64, whose bits are not those of a double.
plain_numbers <- function(x) {
  if (!inherits(x, "integer64")) {
    return(x)
  }
  check_installed("bit64", "to read 64-bit integers")
  write_array(attributes(x), as.double(x))
}

# Whole numbers from here on may be merged as coordinates, or written alike as labels.
least_inexact <- 1e14

# Coordinates or labels as numbers, text, dates or times. Units are left on them.
plain_levels <- function(x) {
  if (inherits(x, "integer64")) {
    numbers <- suppressWarnings(plain_numbers(x))
    return(if (any(abs(numbers) >= least_inexact, na.rm = TRUE)) as.character(x) else numbers)
  }
  if (inherits(x, c("yearmonth", "yearquarter", "yearweek"))) {
    check_installed("tsibble", "to read its periods")
    return(as.Date(x))
  }
  switch(class(x)[1],
    yearmon = ,
    yearqtr = as.double(unclass(x)),
    POSIXlt = as.POSIXct(x),
    PCICt = .difftime(as.double(unclass(x)) / seconds_per_day, "days"),
    CFTime = calendar_times(x),
    x
  )
}

# A climate model's calendar has days that ours lacks, so it counts its own from a common origin.
calendar_times <- function(x) {
  check_installed("CFtime", "to read its times")
  calendar <- CFtime::calendar(x)
  if (calendar %in% c("standard", "gregorian", "proleptic_gregorian")) {
    return(CFtime::as_timestamp(x, asPOSIX = TRUE))
  }
  common <- CFtime::CFtime("days since 1970-01-01", calendar)
  .difftime(CFtime::parse_timestamps(common, CFtime::as_timestamp(x))$offset, "days")
}

# The name of the unit that `x` carries, or NULL.
unit_of <- function(x) {
  if (inherits(x, "units")) check_installed("units", "to read values with units")
  if (inherits(x, c("units", "difftime"))) as.character(units(x))
}

# `x`, converted to `unit`. Bare numbers are taken to be in it already.
in_unit <- function(x, unit, what) {
  own <- unit_of(x)
  if (is.null(own) || identical(own, unit)) {
    return(x)
  }
  if (is.null(unit)) {
    abort(what, " is in ", quote_names(own), ", but the data have no unit there. Give numbers.")
  }
  if (inherits(x, "difftime") && !unit %in% c("secs", "mins", "hours", "days", "weeks")) {
    x <- units::as_units(x)
  }
  if (inherits(x, "units") && unit == "mins") unit <- "min"
  tryCatch(`units<-`(x, unit), error = function(error) {
    abort(what, " is in ", quote_names(own), ", which does not convert to ", quote_names(unit), ".")
  })
}
