# Reads dimnames and text columns as numbers, dates or times.

# Bytes are matched, so that a label in any encoding is just a label.
matches <- function(pattern, text) grepl(pattern, text, useBytes = TRUE)

erase <- function(pattern, text) gsub(pattern, "", text, useBytes = TRUE)

# What typesetting and spreadsheets put in place of ASCII, as bytes of UTF-8: no-break and thin
# spaces, characters of no width, and the minus sign.
lookalikes <- c(
  "\\t|\\xc2\\xa0|\\xe2\\x80[\\x80-\\x8a\\xaf]|\\xe3\\x80\\x80" = " ",
  "\\xe2\\x80[\\x8b\\x8e\\x8f]|\\xe2\\x81\\xa0|\\xef\\xbb\\xbf|\\xc2\\xad" = "",
  "\\xe2\\x88\\x92" = "-"
)

trim <- function(text) {
  text <- enc2utf8(as.character(text))
  for (pattern in names(lookalikes)) {
    text <- gsub(pattern, lookalikes[[pattern]], text, perl = TRUE, useBytes = TRUE)
  }
  erase("^ +| +$", text)
}

# read.csv() puts an X before a column name that starts with a digit or a sign.
has_name_prefix <- function(text) matches("^X[.]?[0-9]", text)

starts_like_number <- function(text) matches("^X?[-+.]?[0-9]", text)

drop_name_prefix <- function(text) ifelse(has_name_prefix(text), erase("^X", text), text)

# The coordinates that `text` spells, or NULL if it holds labels.
read_text <- function(text, name) {
  text <- trim(text)
  if (are_padded_codes(text)) {
    return(NULL)
  }
  times <- text_times(text)
  if (!anyNA(times)) {
    check_zones(text, name)
    return(if (all(as.double(times) %% seconds_per_day == 0)) as.Date(times) else times)
  }
  bare <- drop_unit(text)
  numbers <- if (any(has_name_prefix(bare))) header_numbers(bare, name) else text_numbers(bare)
  if (!anyNA(numbers)) {
    return(numbers)
  }
  check_notation(text, is.na(times), name)
  check_strays(text, !is.na(numbers) | !is.na(times), name)
  NULL
}

# NA where `text` is not a decimal number. as.numeric() alone would take "0x1A" and "Inf" too.
text_numbers <- function(text) {
  decimal <- matches("^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$", text)
  as.double(replace(text, !decimal, NA))
}

# "250 nm", "252 nm" and so on: numbers that all carry the same unit.
drop_unit <- function(text) {
  unit <- unique(erase("^X?[-+.0-9]*[0-9]", text))
  shared <- length(unit) == 1 && matches("^([ ._][A-Za-z]|[A-Za-z]{2})[A-Za-z]*$", unit)
  if (shared) erase("[ ._]?[A-Za-z]+$", text) else text
}

# Undoes make.names(), which turns both -5 and .5 into "X.5", and a second 250 into "X250.1".
header_numbers <- function(text, name) {
  bare <- drop_name_prefix(text)
  signed <- matches("^X[.]", text)
  numbers <- text_numbers(replace(bare, signed, sub("^[.]", "-", bare[signed], useBytes = TRUE)))
  if (anyNA(numbers)) {
    return(numbers)
  }
  refuse <- function(suspect, problem) {
    abort_ambiguous(name, text[suspect], problem, "Read the file with `check.names = FALSE`.")
  }
  if (any(signed) && (!is_monotone(numbers) || is_monotone(text_numbers(bare)))) {
    refuse(signed, "could stand for a negative number or for a fraction")
  }
  twin <- endsWith(text, ".1") & erase("[.]1$", text) %in% text
  if (any(twin) && mean(sorted_gaps(numbers)) > 0.15) {
    refuse(twin, "could stand for a repeated column or for a coordinate ending in .1")
  }
  grouped <- matches("^[0-9][.][0-9]{3}$", bare)
  if (any(grouped) && any(matches("^[0-9]{3}$", bare))) {
    refuse(grouped, "could have a decimal point or a thousands separator")
  }
  numbers
}

is_monotone <- function(x) !anyNA(x) && (all(diff(x) > 0) || all(diff(x) < 0))

other_dates <- paste(
  "^X?[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}",
  "^X?[0-9]{4}[-/.][0-9]+[-/.][0-9]+",
  paste0("^(X?[0-9]{1,2}[-/. ]?)?(", paste(month.abb, collapse = "|"), ")[a-z]*[-/. ]+[0-9]"),
  sep = "|"
)

# Coordinates in a notation with more than one reading must not pass for labels.
check_notation <- function(text, unread, name) {
  refuse <- function(pattern, problem, cure) {
    found <- matches(pattern, text)
    if (any(found & unread) && all(found | starts_like_number(text))) {
      abort_ambiguous(name, text[found & unread], problem, cure)
    }
  }
  refuse(
    "^[-+]?[0-9.]+,[0-9.]+$", "could have a decimal comma or a thousands separator",
    "Read the file with `dec = \",\"` if it is the first, and remove it if it is the second."
  )
  refuse(
    time_pattern, "could be a date, but the calendar has no such day or time",
    "Correct it, or count the days of a model's calendar as numbers."
  )
  refuse(
    other_dates, "could be a date, but not one written as 2024-01-31 or 2024-01-31 12:00:00",
    paste(
      "Convert the text with as.Date() or as.POSIXct(), and state its whole `format`, such as",
      "\"%d/%m/%Y %H:%M\" or \"%m/%d/%y\": without one they misread it."
    )
  )
  refuse(
    "^X[0-9.]+[eE][.][0-9]+$", "has lost the sign of its exponent",
    "Read the file with `check.names = FALSE`."
  )
}

# A "Total" row or an empty column must not turn a whole axis into labels.
check_strays <- function(text, readable, name) {
  if (sum(readable) >= 2 * sum(!readable)) {
    abort_ambiguous(
      name, text[!readable], "cannot be read as a number or date, unlike the other levels",
      "Correct or remove what does not belong."
    )
  }
}
