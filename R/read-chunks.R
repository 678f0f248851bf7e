# Data that are read a chunk at a time. std_data() surveys them once, for their axes, and keeps no
# value. Fits read them again, through store-chunks.R.

is_chunked <- function(data) identical(data$source$form, "chunks")

# `source` holds the `chunks` and the other arguments of std_data().
chunked_data <- function(source) {
  check_chunk_arguments(source)
  steps <- list(read = survey_chunk, digest = only_part, combine = merge_surveys)
  survey <- over_chunks(source, steps)
  if (isTRUE(survey$mixed)) {
    source$frame <- survey$frame
    survey <- over_chunks(source, steps)
  }
  source$unit <- survey$frame$unit
  if (sum(survey$counts) == 0) abort("`x` has no observed value in any chunk.")
  check_chunks_differ(survey$corners, source$chunks)
  by_chunk <- function(x) replace(double(length(source$chunks)), survey$chunks, x)
  if (!survey$crossed) {
    sorted <- setdiff(seq_along(survey$levels), survey$labels)
    survey$levels[sorted] <- lapply(survey$levels[sorted], sort, method = "radix")
  }
  source <- c(source, survey[c("levels", "crossed")], list(
    form = "chunks", counts = by_chunk(survey$counts), sizes = by_chunk(survey$sizes),
    mean = survey$sum / sum(survey$counts)
  ))
  new_data(survey_axes(survey, source), source)
}

only_part <- function(parts, group, job) parts[[1]]

check_chunk_arguments <- function(source) {
  chunks <- source$chunks
  if (!is.function(source$read)) {
    abort("`read` must be a function of one chunk, not ", describe_value(source$read), ".")
  }
  if (length(chunks) == 0 || length(dim(chunks)) > 1 || !(is.atomic(chunks) || is.list(chunks))) {
    abort("With `read`, `x` must be a list or vector with an element for each chunk.")
  }
  if (!is.null(source$exclude)) abort("With `read` there is no `exclude`. Have it give NA there.")
  if (!is.null(source$weights) && !is.function(source$weights)) {
    abort("With `read`, `weights` must be a function that gives the weights of one chunk.")
  }
}

survey_axes <- function(survey, source) {
  layout <- new_layout(NULL, survey$levels,
    labels = survey$labels, stations = survey$frame$stations, crs = survey$frame$crs
  )
  axes <- layout_axes(layout, !survey$crossed, source$labels, source$coords)
  lapply(Filter(Negate(is_ordered), axes), check_spelling)
  text <- which(!survey$crossed & vapply(survey$levels, is.character, NA))
  unsettled <- list(axes = axes, source = list(unordered = text))
  axes <- settle_axes(unsettled, source$labels, source$coords)
  Map(function(axis, levels, seen, continuous) {
    if (continuous) {
      return(continuous_axis(axis))
    }
    c(axis, list(empty = which(is.na(match(unclass(levels), unclass(seen))))))
  }, axes, survey$levels, survey$seen, survey$continuous)
}

# The layout of chunk i (see read-grid.R) with its `weights`, or NULL for a table without rows.
read_chunk <- function(source, i) {
  x <- source$read(source$chunks[[i]])
  if (is.data.frame(x) && nrow(x) == 0) {
    return(NULL)
  }
  layout <- read_form(input_form(x, source$value, source$modes), x, source$value, source$modes)
  if (!is.null(layout$time)) {
    layout[c("levels", "extent")] <- list(c(layout$levels, layout["time"]), c(layout$extent, 1))
  }
  if (!is.null(source$frame)) {
    layout <- conform_values(conform_levels(layout, source$frame), source$frame)
  }
  layout$labels <- union(layout$labels, which(vapply(layout$levels, is.factor, NA)))
  layout$levels <- Map(function(levels, extent) {
    if (is.factor(levels)) as.character(levels) else levels %||% seq_len(extent)
  }, layout$levels, layout$extent)
  extent <- if (is.null(layout$index)) layout$extent else length(layout$observed)
  shaped <- function(x) bare_array(if (is.double(x)) x else as.double(x), extent)
  layout$observed <- shaped(layout$observed)
  if (!is.null(source$weights)) {
    weights <- source$weights(source$chunks[[i]])
    if (length(weights) != prod(extent)) abort("`weights` must give one number for each value.")
    layout$weights <- shaped(clean_weights(weights, layout$observed))
    layout$observed[layout$weights == 0] <- NA
  }
  layout
}

survey_chunk <- function(source, i, job) {
  layout <- read_chunk(source, i)
  if (is.null(layout)) {
    return(NULL)
  }
  total <- sum(layout$observed, na.rm = TRUE)
  if (!is.finite(total)) abort("It has an infinite value. Set those to NA, or correct them.")
  crossed <- is.null(layout$index)
  levels <- layout$levels
  fixed <- settled_modes(lapply(levels, function(x) list()), source$labels, source$coords)
  identifiers <- mapply(are_identifiers, levels, names(levels), column = TRUE)
  measured <- vapply(levels, is_coordinate, NA) & !identifiers
  thin_survey(list(
    name = describe_chunks(source$chunks, i), chunks = i, crossed = crossed, levels = levels,
    seen = lapply(seq_along(levels), seen_levels, layout), labels = layout$labels,
    measured = !crossed & replace(measured, fixed, FALSE), continuous = logical(length(levels)),
    counts = cpp_totals(layout$observed)[["count"]], sizes = length(layout$observed), sum = total,
    frame = source$frame %||% layout_frame(layout),
    corners = if (crossed) list(lapply(levels, `[`, 1))
  ))
}

seen_levels <- function(k, layout) {
  levels <- layout$levels[[k]]
  if (is.null(layout$index)) {
    return(levels[setdiff(seq_along(levels), cpp_empty_levels(layout$observed, k))])
  }
  levels[unique(layout$index[[k]][!is.na(layout$observed)])]
}

# Of very many coordinates only the range is kept, so a survey stays small.
thin_survey <- function(survey) {
  survey$continuous <- survey$continuous | survey$measured & lengths(survey$levels) > most_levels
  thinned <- which(survey$continuous)
  survey$seen[thinned] <- survey$levels[thinned] <- lapply(survey$levels[thinned], range)
  survey
}

merge_surveys <- function(a, b) {
  kinds <- function(survey) lapply(survey$levels, level_type)
  if (a$crossed != b$crossed || !identical(kinds(a), kinds(b))) {
    abort("The modes of ", b$name, " differ in name, order or type from those of ", a$name, ".")
  }
  # Chunks in other units are surveyed again, each converted once, so that a fit finds the same.
  if (isTRUE(a$mixed) || isTRUE(b$mixed) || !identical(a$frame, b$frame)) {
    return(replace(a, "mixed", TRUE))
  }
  for (field in c("levels", "seen")) {
    a[[field]] <- Map(function(x, y) c(x, y)[!duplicated(c(x, y))], a[[field]], b[[field]])
  }
  for (field in c("chunks", "counts", "sizes", "corners")) a[[field]] <- c(a[[field]], b[[field]])
  a$sum <- a$sum + b$sum
  a$continuous <- a$continuous | b$continuous
  thin_survey(a)
}

# Arrays without dimnames would otherwise be taken, silently, for repeats of one another.
check_chunks_differ <- function(corners, chunks) {
  twin <- anyDuplicated(corners)
  if (twin > 0) {
    first <- Position(function(corner) identical(corner, corners[[twin]]), corners)
    abort(
      "The arrays of ", describe_chunks(chunks, c(first, twin)), " start at the same cell. `read` ",
      "must give each a dimension, with dimnames, for the mode along which the chunks differ."
    )
  }
}
