# The columns of a long table that are not modes: a row number, a second measurement, a subject's
# group. They add nothing to the address of a row.

check_all_modes <- function(layout) {
  rows <- stats::complete.cases(layout$index)
  index <- lapply(layout$index[layout$extent > 1], `[`, rows)
  is_survey <- !is.null(layout$geometry) && any(layout$extent[layout$stations$mode] == sum(rows))
  if (length(index) < if (is_survey) 2 else 3) {
    return(invisible())
  }
  roles <- column_roles(layout)[names(index)]
  kept <- without_traits(index[gridded_columns(index, roles)], roles, is_survey)
  if (length(kept) < length(index)) abort_spare_columns(layout, index, kept, roles)
}

# The columns that are not constant within each subject. Subjects recur, but for the points of a
# survey, each of which may have a time of its own.
without_traits <- function(index, roles, is_survey) {
  kept <- names(index)
  recurs <- is_survey | entry_counts(index) <= length(index[[1]]) / 2
  subjects <- kept[roles[kept] >= subject_role & recurs]
  for (name in by_dispensability(index, roles[kept])) {
    owner <- owner_of(name, index, setdiff(intersect(subjects, kept), name))
    if (!is.null(owner) && !(is_survey && roles[[name]] == time_role)) kept <- setdiff(kept, name)
  }
  kept
}

# How much a column looks like a mode. Of two that say the same, the one that does less is spare.
time_role <- 1
subject_role <- 2
station_role <- 3

column_roles <- function(layout) {
  roles <- mapply(function(levels, name) {
    names_things <- is.factor(levels) || are_identifiers(levels, name, column = TRUE) ||
      is.character(levels) && !all(starts_like_number(levels))
    if (names_things) subject_role else if (inherits(levels, c("Date", "POSIXt"))) time_role else 0
  }, layout$levels, names(layout$levels))
  replace(roles, layout$stations$mode, station_role)
}

entry_counts <- function(index) vapply(index, function(levels) count_cells(list(levels)), 0)

by_dispensability <- function(index, roles) {
  names(index)[order(-entry_counts(index), roles, -seq_along(index))]
}

# The first of the `candidates` within each of whose levels the column `name` is constant.
owner_of <- function(name, index, candidates) {
  Find(function(by) count_cells(index[c(by, name)]) == count_cells(index[by]), candidates)
}

# The fewest columns that address the rows, if they leave a well-filled grid, and otherwise all.
gridded_columns <- function(index, roles) {
  extent <- entry_counts(index)
  if (count_cells(index) > prod(extent) / 2) {
    return(names(index))
  }
  kept <- names(index)[extent < 0.9 * length(index[[1]])]
  cells <- count_cells(index[kept])
  for (name in by_dispensability(index[kept], roles[kept])) {
    others <- setdiff(kept, name)
    # Subjects who each have their own times are told by those, and are a mode all the same. So many
    # levels are no weekdays or months.
    are_subjects <- roles[[name]] == subject_role && extent[[name]] > 12
    is_needed <- are_subjects && all(roles[others][extent[others] >= extent[[name]]] < subject_role)
    if (!is_needed && count_cells(index[others]) == cells) kept <- others
  }
  if (length(kept) >= 2 && cells >= 0.05 * prod(extent[kept])) kept else names(index)
}

abort_spare_columns <- function(layout, index, kept, roles) {
  spare <- setdiff(names(index), kept)
  owners <- unlist(lapply(stats::setNames(nm = spare), owner_of, index, kept))
  counts <- entry_counts(index)
  is_alias <- roles[names(owners)] >= subject_role & counts[names(owners)] == counts[owners]
  traits <- names(owners)[!is_alias]
  modes <- as_argument("modes", table_columns(layout, kept))
  abort(
    "Not every column looks like a mode: the rows already form a grid without ",
    quote_names(table_columns(layout, spare)), ". ",
    if (length(traits) == 0) paste0("Say which are modes, as in ", modes),
    if (length(owners) == 0) ", or name them all there if they are",
    if (length(traits) > 0) {
      paste0(
        "What is constant within each ", quote_names(unique(owners[traits])), " can be given as ",
        as_argument("covariates", table_columns(layout, traits)), ", or left out with ", modes
      )
    }, "."
  )
}

# The table's own names for some modes, of which stations have come from other columns.
table_columns <- function(layout, modes) {
  places <- colnames(layout$stations$places)
  stations <- names(layout$levels)[layout$stations$mode]
  columns <- unlist(lapply(modes, function(mode) if (mode %in% stations) places else mode))
  if (is.null(layout$geometry)) {
    return(columns)
  }
  own <- names(layout$template$table)
  unique(replace(columns, columns %in% places | !columns %in% own, layout$geometry))
}

as_argument <- function(arg, names) {
  listed <- quote_names(names, most = Inf)
  paste0("`", arg, " = ", if (length(names) > 1) paste0("c(", listed, ")") else listed, "`")
}

# The number of distinct rows. Renumbering once the keys grow large keeps them exact.
count_cells <- function(index) {
  combine <- function(key, level) {
    if (max(key, 1) * max(level, 1) > 2^52) key <- as.double(match(key, unique(key)))
    key + (level - 1) * max(key, 1)
  }
  sum(!duplicated(Reduce(combine, index, 1)))
}
