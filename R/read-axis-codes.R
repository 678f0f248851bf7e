# Whole numbers that name things, such as stations and subjects, and measure nothing.

identifier_pattern <- paste0(
  "(^|[^a-z])(id|code|",
  "(animal|batch|individual|participant|patient|person|rep|replicate|sample|sensor|site|station|",
  "subj|subject)s?[^a-z]?(id|no|nr|num|number)?)$"
)

are_whole <- function(x) is.numeric(x) && !is.object(x) && all(is.finite(x) & x == round(x))

sorted_gaps <- function(x) diff(sort(unique(as.double(x))))

are_evenly_spaced <- function(x) length(unique(sorted_gaps(x))) <= 1

# "028468" is a code. Months "01" to "12" and days "001", "017", "033" are not.
are_padded_codes <- function(text) {
  if (!any(matches("^X?0[0-9]{2,}$", text))) {
    return(FALSE)
  }
  numbers <- text_numbers(drop_name_prefix(text))
  !are_whole(numbers) || !are_evenly_spaced(numbers)
}

# Evenly spaced dimnames say no more than having none, so they stay coordinates.
are_identifiers <- function(values, name, column) {
  words <- gsub("([a-z])([A-Z])", "\\1_\\2", name, useBytes = TRUE)
  named_so <- grepl(identifier_pattern, words, ignore.case = TRUE, useBytes = TRUE)
  named_so && are_whole(values) && (column || !are_evenly_spaced(values))
}

# Long, irregular whole numbers may be station numbers, dates such as 20240131, or positions.
# From ten digits on they are taken for seconds since 1970.
check_not_codes <- function(values, name) {
  may_be_codes <- are_whole(values) && all(values >= 1e4 & values < 1e9) && any(values %% 10 != 0)
  if (!may_be_codes || is_place_name(name)) {
    return(invisible())
  }
  gaps <- sorted_gaps(values)
  if (length(gaps) > 1 && max(gaps) > 5 * min(gaps)) {
    cure <- if (all(values > 1e7 & values < 3e7)) {
      "Convert dates such as 20240131 with `as.Date(as.character(x), \"%Y%m%d\")`."
    } else if (all(values < 1e5)) {
      "Convert a spreadsheet's day numbers with `as.Date(x, origin = \"1899-12-30\")`."
    }
    abort_ambiguous(name, label_text(values), "could be identifiers, dates or coordinates", cure)
  }
}

check_exact <- function(values, text, name) {
  long <- if (are_whole(values)) abs(values) >= least_inexact & matches("^[-0-9]+$", text)
  if (any(long)) abort_ambiguous(name, text[long], "has too many digits for a coordinate")
}

abort_ambiguous <- function(name, levels, problem, cure = NULL) {
  abort(
    "In mode ", quote_names(name), ", ", quote_names(levels, most = 3), " ", problem, ". ", cure,
    if (is.null(cure)) "Give" else " Or give", " the mode's coordinates in `coords`, or, if its ",
    "levels have no order, use `labels = ", quote_names(name), "`."
  )
}
