# A BLAS and its threads are fixed when R starts, so measurements run in processes of their own.

# Where Debian keeps each implementation. Empty on other systems.
blas_folders <- function(blas) {
  folders <- switch(blas,
    openblas = "openblas-pthread/libblas.so.3",
    reference = c("blas/libblas.so.3", "lapack/liblapack.so.3")
  )
  dirname(Sys.glob(file.path("/usr/lib/*", folders)))
}

# The value of `call` in a new R process with one BLAS thread, or NULL after `timeout` seconds.
# Its virtual memory is capped at `kilobytes`, if given. Unless it is to `reuse_memory`, it hands
# freed blocks back to the system, so that a small job cannot hide in what was freed before it.
in_new_process <- function(call, blas = "openblas", timeout = 0, kilobytes = NULL,
                           reuse_memory = TRUE) {
  file <- tempfile()
  saveRDS(call, file)
  search_path <- function(folders) shQuote(paste(folders, collapse = ":"))
  settings <- c(
    if (!is.null(kilobytes)) sprintf("ulimit -v %.0f &&", kilobytes),
    "OPENBLAS_NUM_THREADS=1",
    if (!reuse_memory) "MALLOC_MMAP_THRESHOLD_=65536",
    paste0("R_LIBS=", search_path(.libPaths())),
    paste0("R_LD_LIBRARY_PATH=", search_path(c(blas_folders(blas), R.home("lib"))))
  )
  status <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), c("bench/worker.R", shQuote(file)),
    env = settings, timeout = ceiling(timeout)
  ))
  timed_out <- 124
  if (!status %in% c(0, timed_out)) stop("A measuring process failed.", call. = FALSE)
  if (status == 0) readRDS(file)
}

# Installs the package in the folder `copy`, and returns its library.
build_copy <- function(copy) {
  library <- tempfile()
  status <- system2(file.path(copy, "tools/install"), library, stdout = FALSE, stderr = FALSE)
  stopifnot("a copy of the package did not install" = status == 0)
  library
}

# As in_new_process(), with the package from another `library` unless that is NULL.
with_library <- function(library, ...) {
  usual <- .libPaths()
  on.exit(.libPaths(usual))
  .libPaths(c(library, usual))
  in_new_process(...)
}
