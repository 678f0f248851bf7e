# Lists of samples, each in a form of its own, stacked along a last mode.

read_list <- function(x, samples = names(x), labelled = FALSE) {
  if (length(x) == 0) abort("`x` is an empty list: it has no observed value.")
  parts <- by_element(x, read_sample)
  frame <- layout_frame(parts[[1]])
  parts <- by_element(parts, function(part) {
    check_same_unit(part, frame)
    conform_levels(part, frame)
  })
  times <- if (is.null(samples)) own_times(parts)
  last <- list(sample = samples %||% as.character(seq_along(x)))
  layout <- stack_layouts(parts, if (is.null(times)) last else list(time = times))
  if (labelled || is.null(samples %||% times)) {
    layout$labels <- c(layout$labels, length(layout$levels))
  }
  layout$template <- list(
    attributes = attributes(x), forms = lapply(parts, `[[`, "form"),
    templates = lapply(parts, `[[`, "template"), counts = observation_counts(parts)
  )
  layout
}

by_element <- function(x, work) {
  lapply(seq_along(x), function(i) {
    tryCatch(work(x[[i]]), error = function(error) {
      abort("In element ", i, " of the list: ", conditionMessage(error))
    })
  })
}

# The dates of the parts, if each has one of its own.
own_times <- function(parts) {
  times <- lapply(parts, `[[`, "time")
  alike <- all(lengths(times) == 1) && length(unique(lapply(times, class))) == 1
  if (alike && !anyDuplicated(times)) do.call(c, times)
}

write_list <- function(template, values) {
  pieces <- split_by_count(values, template$counts)
  x <- Map(write_form, template$forms, template$templates, pieces)
  attributes(x) <- template$attributes
  x
}

split_by_count <- function(values, counts) {
  Map(function(end, count) values[end - count + seq_len(count)], cumsum(as.double(counts)), counts)
}

observation_counts <- function(parts) lengths(lapply(parts, `[[`, "observed"))

read_sample <- function(x) {
  form <- input_form(x)
  layout <- if (form != "long") read_form(form, x)
  if (is.null(layout) || !is.null(layout$index)) {
    abort("A sample must be a whole grid. Bind long tables into one, with a column for the sample.")
  }
  c(layout, form = form)
}

# Samples that differ along a mode are placed on the union of their levels. `last` is a
# list that holds the name and the levels of the mode along which they are stacked.
stack_layouts <- function(parts, last) {
  modes <- shared_modes(parts)
  own <- function(field, mode) lapply(parts, function(part) part[[field]][[mode]])
  pools <- lapply(modes, function(mode) pool_levels(own("levels", mode), own("extent", mode), mode))
  levels <- c(lapply(pools, `[[`, "levels"), last)
  names(levels) <- make.unique(c(names(modes), names(last)))
  pooled <- which(vapply(pools, `[[`, NA, "differs"))
  counts <- observation_counts(parts)
  new_layout(
    unlist(lapply(parts, function(part) as.double(part$observed))), levels,
    extent = c(vapply(pools, `[[`, 1L, "extent"), length(parts)),
    labels = parts[[1]]$labels, pooled = pooled, unordered = pooled,
    stations = parts[[1]]$stations, crs = parts[[1]]$crs,
    unit = if (length(unique(lapply(parts, `[[`, "unit"))) == 1) parts[[1]]$unit,
    index = if (length(pooled) > 0) {
      c(Map(stack_index, pools, modes, list(parts)), list(rep(seq_along(parts), counts)))
    }
  )
}

shared_modes <- function(parts) {
  names <- lapply(parts, function(part) names(part$levels))
  odd <- which(!vapply(names, identical, NA, names[[1]]))
  if (length(odd) > 0) {
    abort(
      "Element ", odd[1], " of `x` has the modes ", quote_names(names[[odd[1]]]), ", but the ",
      "first has ", quote_names(names[[1]]), ". Give all the same modes, in the same order."
    )
  }
  stats::setNames(seq_along(names[[1]]), names[[1]])
}

pool_levels <- function(levels, extents, mode) {
  differs <- length(unique(levels)) > 1 || length(unique(extents)) > 1
  if (!differs) {
    return(list(levels = levels[[1]], extent = as.integer(extents[[1]]), differs = FALSE))
  }
  bare <- which(lengths(levels) == 0)
  if (length(bare) > 0) {
    abort(
      "The elements of `x` differ along mode ", mode, ", and element ", bare[1], " has no names ",
      "there to say where its values lie. Give every element dimnames."
    )
  }
  if (length(unique(lapply(levels, is.character))) > 1) levels <- lapply(levels, label_text)
  if (length(unique(lapply(levels, level_type))) > 1) {
    abort("The elements of `x` mix numbers, dates or times along mode ", mode, ". Use one type.")
  }
  union <- do.call(c, unname(levels))
  union <- union[!duplicated(union)]
  list(levels = union, extent = length(union), differs = TRUE)
}

level_type <- function(levels) if (is.numeric(levels)) "numeric" else class(levels)

# The level of every stacked value along one mode.
stack_index <- function(pool, mode, parts) {
  unlist(lapply(parts, function(part) {
    own <- part$levels[[mode]]
    position <- seq_len(pool$extent)
    if (pool$differs) {
      if (is.character(pool$levels)) own <- label_text(own)
      position <- match(as.vector(own), as.vector(pool$levels))
    }
    position[slice.index(array(0L, part$extent), mode)]
  }))
}
