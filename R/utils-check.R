`%||%` <- function(x, y) if (is.null(x)) y else x

# A function that gives `value`, which is computed when it is first asked for.
lazily <- function(value) function() value

# `domain = NA` keeps users' text away from the translation machinery.
abort <- function(...) stop(paste0(...), call. = FALSE, domain = NA)

warn <- function(...) warning(paste0(...), call. = FALSE, domain = NA)

# The first few of `x`, quoted, for a message.
quote_names <- function(x, most = 6) {
  shown <- encodeString(as.character(utils::head(x, most)), quote = "\"")
  rest <- if (length(x) > most) paste(" and", length(x) - most, "more")
  paste0(paste(shown, collapse = ", "), rest)
}

# What a rejected argument was, for a message.
describe_value <- function(x) {
  if (is.null(x)) {
    return("NULL")
  }
  if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    return(if (is.character(x)) quote_names(x) else format(x))
  }
  paste0("an object of class ", quote_names(class(x)[1]), " and length ", length(x))
}

describe_range <- function(min, max) {
  if (is.finite(min) && is.finite(max)) {
    paste(" from", min, "to", max)
  } else if (is.finite(min)) {
    paste(" of at least", min)
  } else if (is.finite(max)) {
    paste(" of at most", max)
  }
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

check_number <- function(x, arg, min = -Inf, max = Inf, whole = FALSE, null = FALSE) {
  if (null && is.null(x)) {
    return(invisible(x))
  }
  if (!is_number(x) || any(x < min, x > max, whole && x != round(x))) {
    abort(
      "`", arg, "` must be ", if (null) "NULL or ", "one ", if (whole) "whole" else "finite",
      " number", describe_range(min, max), ", not ", describe_value(x), "."
    )
  }
  invisible(x)
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("`", arg, "` must be TRUE or FALSE, not ", describe_value(x), ".")
  }
  invisible(x)
}

# Returns the choice. An untouched default, the whole of `choices`, gives the first.
check_choice <- function(x, choices, arg) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!is.character(x) || length(x) != 1 || !x %in% choices) {
    abort("`", arg, "` must be one of ", quote_names(choices), ", not ", describe_value(x), ".")
  }
  x
}

check_dots_empty <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  named <- setdiff(...names(), c("", NA))
  if (length(named) == 0) {
    abort("There are too many unnamed arguments. Give the later ones by name.")
  }
  abort("Unknown argument ", quote_names(named), ". Check its spelling against the help page.")
}

# `why` completes the sentence "The package is needed ...", as in "to draw with ggplot2".
check_installed <- function(package, why) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      "The package ", package, " is needed ", why, ". ",
      "Install it with install.packages(\"", package, "\")."
    )
  }
  invisible()
}

# Evaluates `code` on a stream of its own, whatever generator the caller has chosen.
# With `seed = NULL` it draws from the caller's stream.
with_seed <- function(seed, code) {
  if (is.null(seed)) {
    return(code)
  }
  check_number(seed, "seed", -.Machine$integer.max, .Machine$integer.max, whole = TRUE)
  state <- get0(".Random.seed", globalenv(), inherits = FALSE)
  kind <- RNGkind()
  on.exit(restore_stream(state, kind))
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  code
}

restore_stream <- function(state, kind) {
  # R warns each time the "Rounding" sampler is chosen, but that was the caller's choice.
  suppressWarnings(RNGkind(kind[1], kind[2], kind[3]))
  global <- globalenv()
  if (is.null(state)) {
    rm(".Random.seed", envir = global)
  } else {
    global[[".Random.seed"]] <- state
  }
}
