#' Read data for a fit
#'
#' `std_data()` puts data on a grid and decides what each mode is. [std_fit()] and [std_cv()] call
#' it for you and pass `value`, `modes` and `labels` on to it. Call it yourself, and print the
#' result, to see how your data are read. What has more than one reading is refused, with the
#' cause and the cure.
#'
#' @section Forms of input:
#'
#' | `x` | Its modes |
#' |---|---|
#' | A numeric, integer or logical array, matrix or vector; a `table`, `xtabs` or `ts` | Its own |
#' | A `zoo` or `xts` series | `time`, and for several columns `series` |
#' | A long table, with a row per observation | The columns in `modes` |
#' | A `tsibble` | Its index and its keys |
#' | A wide table | Rows, then columns |
#' | A list of matrices, arrays, vectors or wide tables | Those of an element, then `sample` |
#' | rTensor's `Tensor` | Those of its array |
#' | funData's `funData` and `irregFunData` | `sample`, then `argvals` or `argvals1`, ... |
#' | funData's `multiFunData` | The same, then `variable` |
#' | fda's `fd` | `argvals`, `sample`, and for several `variable` |
#' | An `sf` table of points | `site`, and its other columns as in a long table |
#' | A `stars` cube | Its dimensions |
#' | terra's `SpatRaster` | `x`, `y`, and for several layers `time` or `layer` |
#' | eemR's `eem` and `eemlist` | `emission`, `excitation`, and for several `sample` |
#' | albatross's `feem` and `feemcube` | The same |
#'
#' [std_impute()] gives each of these back in its own class. [predict()], [fitted()] and
#' [residuals()] give one value per row for a long table, and otherwise an array. Other classes,
#' and lists with a class of their own, are refused by name.
#'
#' A data frame is **long** if you give `value` or name columns in `modes`, or if it has a column
#' called `value`, `Value` or `Freq`. Rows may come in any order, and cells that no row mentions
#' are missing. Repeated rows all count as observations. Without `modes`, every other column is a
#' mode, unless the rows form a grid without it or it is constant within each subject: a row number,
#' a second measurement or a subject's group is refused.
#'
#' A data frame is **wide** if it has row names, as from `read.csv(file, row.names = 1)`, or if its
#' first column holds them and the names of the others are coordinates. One that could also be
#' some rows of a long table is refused: pass `as.matrix(x)`.
#'
#' The elements of a **list** may differ in their dimnames. They are then placed on the union of
#' their coordinates, without rounding or interpolation. Dated rasters of one layer, as chunks or
#' in a list without names, are stacked along `time`.
#'
#' An **`fd`** object is evaluated on an even grid of at least 101 points that resolves its basis,
#' and results are projected back on that basis. If the elements of a **`multiFunData`** have
#' different domains, `position` takes the place of `argvals`, and runs from 0 to 1 across each.
#'
#' A long table holds **scattered points** if its grid would have over 5 million cells and over 200
#' for each row. So it does with over half a million cells, if most rows bring a new coordinate, or
#' if a mode has over 1,000 levels and under 2% of the cells have a row: see [std_large]. Where
#' results need a grid, an ordered mode with over 1,000 distinct coordinates then has 256 even ones.
#' A list with so sparse a grid is
#' refused: pass it as a long table.
#'
#' @section Data in chunks:
#'
#' With `read`, `x` is a list or vector of chunks, such as file names or time steps, and
#' `read(x[[i]])` gives one of them as an array or a long table. All must have the same modes in the
#' same order. An array's dimnames say where it lies, so it needs them for the mode along which the
#' chunks differ, even if it has one level there. Where chunks overlap, all their values count.
#'
#' `std_data()` reads each chunk once, to find the modes' levels, and keeps no value. A fit reads
#' them once more, or twice if it is tuned or has a centre or scale by level. A chunk that cannot be
#' read, or that has changed its levels or its number of values in between, stops the call with an
#' error that names it. `weights` is then a function of a chunk, like `read`, and there is no
#' `exclude`.
#'
#' @section Coordinates and labels:
#'
#' A mode is either *ordered*, with coordinates along which the fit is smooth, or a set of
#' *labels*, which share structure but have no neighbours. Coordinates may descend, be shuffled or
#' be unevenly spaced, but an array may not have one twice. A mode without dimnames is ordered, at
#' 1, 2, 3, ... Factors and logical columns are labels. Other columns, and dimnames, are read so:
#'
#' | Levels | Reading |
#' |---|---|
#' | Numbers, `Date`, `POSIXct`, `difftime` | Coordinates |
#' | zoo's `yearmon` and `yearqtr`; tsibble's months, quarters and weeks | Years; dates |
#' | Times in a climate model's calendar, from CFtime | Its days since 1970-01-01 |
#' | `"252.5"`; `"X252.5"`, as `read.csv()` leaves it; `"252.5 nm"`, with one unit | Numbers |
#' | `"2024-01"`, `"2024-01-31"`, `"2024-01-31 12:00"`, `"X2024.01.31"` | Dates or clock times |
#' | `"2024-01-31T12:00:00+01:00"`, `"2024-01-31 12:00Z"` | Instants |
#' | Codes with leading zeros, such as `"028468"`, unless evenly spaced | Labels |
#' | Whole numbers in a mode called `id`, `subject`, `station` or the like | Labels |
#' | Any other text | Labels |
#'
#' Evenly spaced dimnames are coordinates whatever the mode is called. [std_cv()] can still find
#' that such a mode is not smooth. `labels` and `coords` overrule all of these rules, and are the
#' cure for the levels that are refused:
#'
#' * irregular whole numbers of five to nine digits, which may be station numbers or dates;
#' * text or 64-bit integers of fifteen digits or more;
#' * numbers among which a few levels are something else, such as `"Total"`;
#' * decimal commas, and dates that do not start with the year;
#' * names from which `read.csv()` has removed too much: `X.5` where both -5 and .5 would fit the
#'   sequence, and `X250.1` beside `X250` on a coarser grid. `check.names = FALSE` avoids them.
#'
#' @section Stations:
#'
#' A mode of labels may have a place for each: give a matrix or data frame of two or three columns,
#' or sf points, as its `coords`. In a long table, columns `lon` and `lat` (or `x` and `y`, or
#' `easting` and `northing`) become one such mode, `site`, if their places recur and form no grid.
#' So do those of one survey of up to 2,048 places, in [std_cv()] with its defaults. A `basis` for
#' those columns keeps them apart, which derivatives along them need.
#'
#' The points of an `sf` table are read as such columns, and up to 2,048 of them are stations in any
#' case. A dimension of points in a `stars` cube is a mode of stations too.
#'
#' [std_cv()] then learns how the stations' covariance falls with their distance, over the globe for
#' longitude and latitude, and how much each has of its own. In [predict()][predict.std_fit()],
#' `newdata` and `grid` take those columns, so they give values at new places and on a map. There
#' the result is the posterior mean of the local part. `newdata` may also be an `sf` table of
#' points, for stations or for a raster. It is transformed to the reference system of the data.
#'
#' @section Values:
#'
#' `NA` and `NaN` are missing. Zero is data, also where [xtabs()] has put it in a cell without rows,
#' and so is a code such as -9999, though [std_cv()] sets a few such values aside. Set them to `NA`
#' to have them filled. Infinite values are refused, as is an `x`
#' without an observed value.
#'
#' @section Units:
#'
#' Coordinates that are `difftime` or `units` objects give their mode a unit. Those of later
#' elements or chunks, and of `newdata` and `grid`, are converted to it, and bare numbers in the
#' last two are taken to be in it. The values of chunks are converted to the unit of the first,
#' which costs one more reading of each. Elements of a list that hold one quantity in different
#' units are refused, as are elements or chunks in different coordinate reference systems.
#'
#' @section Arguments with a value per cell:
#'
#' `weights` and `exclude` take one value, something shaped like `x`, or an array over some of the
#' modes, such as a land mask for a cube of images. Its dimensions are matched to modes by the names
#' of its dimnames, or else by their extents if only one choice fits. Levels are matched by name
#' where both have names. For a long table they also take one value per row.
#'
#' @param x The data, in one of the forms below, or the result of an earlier call. Further
#'   `weights` then multiply the earlier ones, and further exclusions add to them.
#' @param value A name or position: the column of a long table, or the attribute of a `stars`
#'   object, that holds the measurements.
#' @param modes For a long table, the names or positions of the columns that are modes. For other
#'   forms, a character vector of names for the modes. Unnamed modes are `mode1`, `mode2`, ...
#' @param labels The names or positions of modes whose levels have no order.
#' @param ... Must be empty.
#' @param coords A list, by name or position of mode, of numbers, dates or times: one for each
#'   level, in the order of the levels or named by them. A table's levels are sorted, or in the
#'   order of a factor's levels. For a column of text, the names are required. A list that names
#'   every mode of an array without mode names gives it those names, in that order.
#' @param weights Numbers of at least 0, per cell. A cell of weight zero is missing.
#' @param exclude Logical, per cell: `TRUE` where a cell does not exist. Such cells are never
#'   fitted or filled, and come back as `NA`.
#' @param read `NULL`, or a function that reads one element of `x`: see "Data in chunks".
#' @return A list of class `"std_data"`. `values` is the array of observations, with the weighted
#'   mean of repeated rows, or `NULL` for scattered points and chunks. `axes` has the `name`,
#'   `kind`, `values` and `coords` of each mode.
#' @examples
#' std_data(volcano, modes = c("north", "east"))
#'
#' # A long table with a column, Diet, that is not a mode
#' std_data(ChickWeight, value = "weight", modes = c("Chick", "Time"))
#'
#' # A wide table, as read from a file
#' file <- "nm,240,242.5,250\n300,1.2,1.4,NA\n302,1.5,1.9,2.4"
#' std_data(read.csv(text = file, row.names = 1), modes = c("emission", "excitation"))
#' @export
std_data <- function(x, value = NULL, modes = NULL, labels = NULL, ...,
                     coords = NULL, weights = NULL, exclude = NULL, read = NULL) {
  read_data(x, value, modes, labels, ...,
    coords = coords, weights = weights, exclude = exclude, read = read
  )
}

# The `basis` of a fit may keep the columns of a table apart. Only a local part can make use of the
# places of `surveys`, which have no other mode. A table's `ignored` columns are not taken for
# modes.
read_data <- function(x, value = NULL, modes = NULL, labels = NULL, ...,
                      coords = NULL, weights = NULL, exclude = NULL, read = NULL, basis = NULL,
                      surveys = FALSE, ignored = NULL) {
  check_dots_empty(...)
  check_list_by_mode(coords, "coords")
  if (!is.null(read)) {
    return(chunked_data(list(
      chunks = x, read = read, weights = weights, exclude = exclude, value = value, modes = modes,
      labels = labels, coords = coords
    )))
  }
  if (inherits(x, "std_data")) {
    arguments <- list(
      value = value, modes = modes, labels = labels, coords = coords, weights = weights,
      exclude = exclude
    )
    given <- names(Filter(Negate(is.null), arguments))
    if (length(given) == 0) {
      return(x)
    }
    data <- check_can_amend(x, given)
  } else {
    form <- input_form(x, value %||% ignored, modes)
    modes <- modes %||% if (form == "array") modes_from_coords(x, coords)
    layout <- read_form(form, x, value, modes, ignored)
    if (form == "long" && !keeps_columns_apart(basis)) {
      layout <- with_stations(layout, labels, coords, surveys || "site" %in% names(basis))
    }
    data <- grid_data(layout, form, labels, coords)
  }
  data$axes <- settle_axes(data, labels, coords)
  data <- add_weights(add_exclusions(data, exclude), weights)
  check_observed(data)
  if (is_scattered(data)) place_points(data) else if (is_long(data)) pool_rows(data) else data
}

check_can_amend <- function(data, given) {
  fixed <- c("value", "modes", if (is_scattered(data)) c("labels", "coords"))
  late <- if (is_chunked(data)) given else intersect(given, fixed)
  if (length(late) > 0) {
    abort("`x` has already been read. Give `", late[1], "` to the first call of std_data().")
  }
  data
}

settle_axes <- function(data, labels, coords) {
  axes <- data$axes
  coords <- per_mode(coords, axes, "coords")
  for (mode in settled_modes(axes, labels, coords)) {
    axis <- axes[[mode]]
    axes[[mode]] <- if (is.null(coords[[mode]])) {
      label_axis(axis$name, axis$values)
    } else if (are_places(coords[[mode]])) {
      placed_axis(axis, coords[[mode]], by_name = mode %in% data$source$unordered)
    } else {
      replace_axis(axis, coords[[mode]], by_name = mode %in% data$source$unordered)
    }
  }
  if (length(station_mode(axes)) > 1) abort("Only one mode can have places for its `coords`.")
  lapply(axes, check_distinct)
}
