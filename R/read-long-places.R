# The columns of a long table that together name a place become one mode of stations.

# Beyond this many, kriging a survey costs far more than the Tucker part does on its two columns,
# whose error is then within about a tenth of kriging's.
most_survey_places <- 2048

# A long table's columns that name places which form no grid, or else NULL. The places must recur
# along another mode, unless they are those of a small survey and `surveys` are wanted.
# A few point geometries are stations in any case.
place_columns <- function(layout, surveys) {
  pair <- place_names(names(layout$levels))
  if (is.null(pair) || !all(vapply(layout$levels[pair], is.numeric, NA))) {
    return(NULL)
  }
  rows <- stats::complete.cases(layout$index)
  count <- count_cells(lapply(layout$index[pair], `[`, rows))
  even <- vapply(layout$levels[pair], function(x) is_even(list(coords = x)), NA)
  on_grid <- all(even) || count > prod(layout$extent[pair]) / 2
  most <- if (length(layout$levels) > 2) sum(rows) / 2 else surveys * most_survey_places
  few_points <- !is.null(layout$geometry) && count <= most_survey_places
  if (few_points || count <= most && !on_grid) pair
}

# The layout with those two modes as one, unless `labels` or `coords` speak of them or count modes.
with_stations <- function(layout, labels = NULL, coords = NULL, surveys = FALSE) {
  pair <- place_columns(layout, surveys)
  by_position <- is.numeric(labels) || length(coords) > sum(nzchar(names(coords)))
  spoken_of <- any(names(layout$levels)[pair] %in% c(labels, names(coords)))
  if (is.null(pair) || by_position || spoken_of) {
    return(layout)
  }
  cells <- cell_positions(layout$index[pair], layout$extent[pair])
  distinct <- sort(unique(cells))
  levels <- asplit(arrayInd(distinct, layout$extent[pair]), 2)
  places <- do.call(cbind, Map(function(x, i) as.double(x)[i], layout$levels[pair], levels))
  first <- min(pair)
  stations <- list(mode = first, places = places, units = lapply(layout$levels[pair], unit_of))
  joined <- function(x, value) replace(x, first, list(value))[-max(pair)]
  names(layout$levels)[first] <- utils::tail(make.unique(c(names(layout$levels), "site")), 1)
  layout$levels <- joined(layout$levels, paste(label_text(places[, 1]), label_text(places[, 2])))
  layout$index <- joined(layout$index, match(cells, distinct))
  names(layout$index) <- names(layout$levels)
  layout[c("extent", "pooled", "unordered", "labels", "stations")] <- list(
    unname(lengths(layout$levels)), seq_along(layout$levels),
    which(vapply(layout$levels, is.character, NA)), first, stations
  )
  layout
}

# A basis that is given for the columns of a table keeps them apart. One for their stations does
# not.
keeps_columns_apart <- function(basis) {
  by_mode <- is.list(basis) && !inherits(basis, "std_basis")
  !is.null(basis) && (!by_mode || is.null(names(basis)) || any(is_place_name(names(basis))))
}
