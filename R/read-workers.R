# Works through the chunks on the user's future plan. `steps` has three functions: `read(source, i,
# job)` for chunk i, `digest(parts, group, job)` for what it gave in one of the `groups` of chunks,
# and `combine(a, b)` for two results. Each worker takes a run of groups and combines its own, so
# only one result each travels back.
over_chunks <- function(source, steps, job = NULL, groups = as.list(seq_along(source$chunks))) {
  work <- c(steps, list(source = source, job = job, groups = groups))
  if (requireNamespace("progressr", quietly = TRUE)) {
    work$progress <- progressr::progressor(length(source$chunks))
  }
  all <- seq_along(groups)
  # A sequential future would only add its limit on sizes, and take an interrupt for a failure.
  if (!requireNamespace("future", quietly = TRUE) || inherits(future::plan(), "sequential")) {
    return(run_batch(all, work))
  }
  workers <- min(future::nbrOfWorkers(), length(groups), 1000)
  run_futures(split(all, ceiling(all * workers / length(groups))), work)
}

run_batch <- function(batch, work) {
  result <- NULL
  for (group in batch) {
    parts <- Filter(Negate(is.null), lapply(work$groups[[group]], run_chunk, work))
    if (length(parts) == 0) next
    result <- combine_results(result, work$digest(parts, group, work$job), work$combine)
  }
  result
}

run_chunk <- function(i, work) {
  announce_chunk(i)
  part <- withCallingHandlers(work$read(work$source, i, work$job), error = function(error) {
    abort("In ", describe_chunks(work$source$chunks, i), ": ", conditionMessage(error))
  })
  if (!is.null(work$progress)) work$progress()
  part
}

# future relays this at once, so the caller knows where a worker was if it dies.
announce_chunk <- function(i) {
  class <- c("std_chunk", "immediateCondition", "condition")
  signalCondition(structure(list(chunk = i), class = class))
}

# NULL is the result of nothing.
combine_results <- function(a, b, combine) if (is.null(a) || is.null(b)) a %||% b else combine(a, b)

run_futures <- function(batches, work) {
  started <- logical(length(work$source$chunks))
  watch <- function(batch, code) {
    withCallingHandlers(code,
      std_chunk = function(news) started[news$chunk] <<- TRUE,
      FutureError = function(error) {
        lost <- unlist(work$groups[batch])
        if (any(started[lost])) lost <- max(lost[started[lost]])
        abort(
          "A worker failed at ", describe_chunks(work$source$chunks, lost), ", so nothing was ",
          "fitted. It may have run out of memory. ", conditionMessage(error)
        )
      }
    )
  }
  needs <- reader_needs(work$source)
  futures <- lapply(batches, function(batch) {
    watch(batch, future::future(
      as.call(list(run_batch, batch, work)),
      substitute = FALSE, globals = needs$globals, packages = needs$packages, seed = NULL
    ))
  })
  result <- NULL
  for (b in seq_along(batches)) {
    part <- watch(batches[[b]], future::value(futures[[b]]))
    result <- combine_results(result, part, work$combine)
    futures[b] <- list(NULL)
  }
  result
}

# The global variables and packages that the user's functions refer to, also through the functions
# that they enclose. What they enclose travels with them, and our own objects are put into the call
# itself, so neither can take the place of a global of the same name.
reader_needs <- function(source) {
  functions <- list2env(list(.std_read = source$read, .std_weights = source$weights))
  both <- quote(c(.std_read, .std_weights))
  needs <- future::getGlobalsAndPackages(both, functions, maxSize = Inf)
  global <- Filter(function(name) exists(name, globalenv()), as.character(names(needs$globals)))
  list(globals = mget(global, globalenv(), inherits = TRUE), packages = needs$packages)
}

describe_chunks <- function(chunks, positions) {
  shown <- names(chunks) %||% if (is.atomic(chunks) || is.character(chunks[[1]])) chunks
  paste0(
    ngettext(length(positions), "chunk ", "chunks "), toString(positions, width = 60),
    if (!is.null(shown)) paste0(" (", quote_names(shown[positions], most = 3), ")")
  )
}
