# Jobs on other real data, from CRAN packages. None was used in designing the model.
#
# A job has a `kind`, the data `x`, the `truth`, and either the `hidden` cells of an array or the
# `newdata` of a table.

array_job <- function(kind, full, hidden, ...) {
  hidden <- which(hidden & !is.na(full))
  list(kind = kind, x = replace(full, hidden, NA), hidden = hidden, truth = full[hidden], ...)
}

table_job <- function(kind, rows, hidden) {
  known <- !is.na(rows$value)
  asked <- rows[hidden & known, ]
  list(
    kind = kind, x = rows[!hidden & known, ], newdata = asked[names(asked) != "value"],
    truth = asked$value
  )
}

# Discs, each in one layer, until they cover a fifth of the cells.
hide_discs <- function(extent, radii) {
  cells <- arrayInd(seq_len(prod(extent)), c(extent, 1)[1:3])
  hidden <- logical(nrow(cells))
  while (mean(hidden) < 0.2) {
    middle <- cells[sample.int(nrow(cells), 1), ]
    distance <- sqrt((cells[, 1] - middle[1])^2 + (cells[, 2] - middle[2])^2)
    hidden[distance < runif(1, radii[1], radii[2]) & cells[, 3] == middle[3]] <- TRUE
  }
  hidden
}

# Runs of up to `longest` steps down the columns, until they cover 15% of the cells.
hide_outages <- function(count, longest) {
  hidden <- logical(count)
  while (mean(hidden) < 0.15) {
    hidden[sample.int(count - longest, 1) + seq_len(sample.int(longest, 1))] <- TRUE
  }
  hidden
}

# `values` has a row for each time and a column for each row of `places`.
station_rows <- function(values, places) {
  data.frame(
    lon = places[col(values), 1], lat = places[col(values), 2], day = c(row(values)),
    value = c(values)
  )
}

survey_job <- function(training, test, columns) {
  rows <- stats::setNames(rbind(training[columns], test[columns]), c("x", "y", "value"))
  table_job("survey", rows, seq_len(nrow(rows)) > nrow(training))
}

series_job <- function(values, periods) {
  hidden <- hide_outages(length(values), 2 * periods[1])
  array_job("series", ts(c(values), frequency = periods[1]), hidden, periods = periods)
}

visit_rows <- function(id, t, value) data.frame(id = factor(as.character(id)), t, value)

fresh_jobs <- list(
  rockies = function() {
    heights <- package_data("RMelevation", "fields")$RMelevation$z
    array_job("image", heights, hide_discs(dim(heights), c(3, 15)))
  },
  carolina_rain = function() {
    file <- ncdf4::nc_open(system.file("nc/bcsd_obs_1999.nc", package = "stars"))
    on.exit(ncdf4::nc_close(file))
    rain <- ncdf4::ncvar_get(file, "pr")
    array_job("image", rain, hide_discs(dim(rain), c(3, 10)), exclude = is.na(rain[, , 1]))
  },
  german_dust_outages = function() {
    air <- package_data("air", "spacetime")
    values <- t(air$air[, format(air$dates, "%Y") == "2005"])
    used <- colSums(!is.na(values)) > 100
    rows <- station_rows(values[, used], unname(sp::coordinates(air$stations))[used, ])
    table_job("stations", rows, hide_outages(nrow(rows), 20))
  },
  colorado_rain_new_sites = function() {
    met <- package_data("COmonthlyMet", "fields")
    values <- matrix(aperm(met$CO.ppt[met$CO.years %in% 1990:1994, , ], c(2, 1, 3)), 60)
    used <- colSums(!is.na(values)) > 30
    rows <- station_rows(values[, used], unname(as.matrix(met$CO.loc))[used, ])
    table_job("stations", rows, rep(runif(sum(used)) < 0.2, each = 60))
  },
  jura_nickel = function() {
    jura <- package_data("jura", "gstat")
    survey_job(jura$prediction.dat, jura$validation.dat, c("Xloc", "Yloc", "Ni"))
  },
  sic2004 = function() {
    sic <- package_data("sic2004", "gstat")
    survey_job(sic$sic.val, sic$sic.test, c("x", "y", "dayx"))
  },
  midwest_power = function() series_job(package_data("utility", "expsmooth")$utility, c(24, 168)),
  motorway = function() series_job(package_data("vehicles", "expsmooth")$vehicles, c(24, 168)),
  milk_dropout = function() {
    rows <- visit_rows(nlme::Milk$Cow, nlme::Milk$Time, nlme::Milk$protein)
    leaves <- runif(nlevels(rows$id)) < 0.5
    table_job("visits", rows, leaves[rows$id] & rows$t > 8)
  },
  soybean_visit = function() {
    rows <- visit_rows(nlme::Soybean$Plot, nlme::Soybean$Time, nlme::Soybean$weight)
    table_job("visits", rows, ave(runif(nrow(rows)), rows$id, FUN = rank) <= 2)
  }
)
