# The cost of std_cv(x) beside that of version 0.1.0, which has no local part.

first_release <- "f1b4ea4"

build_release <- function() {
  copy <- tempfile()
  archive <- tempfile()
  status <- system2("git", c("archive", "-o", archive, first_release))
  if (status != 0) skip_section("it needs the repository's history")
  utils::untar(archive, exdir = copy)
  build_copy(copy)
}

field_seconds <- function() vapply(tuned_cases(), `[[`, 0, "seconds")

section_release <- function() {
  release <- build_release()
  ours <- field_seconds()
  verdict("release: seconds for a field case, geometric mean", geometric_mean(ours))
  ratios <- ours / with_library(release, quote(field_seconds()))
  verdict("release: the same / the release's", geometric_mean(ratios), must = 1.25, aim = 0.5)
  shapes <- name_shapes(c(1000, 1000), c(200, 200, 100), c(512, 3, 3, 512))
  rows <- measure_each(shapes, c("our_s", "our_mb", "release_s", "release_mb"), function(extent) {
    do.call(c, lapply(list(NULL, release), with_library, call("cost_of_tuning", extent)))
  })
  verdict("release: its time / ours on large arrays, worst case", min(rows$release_s / rows$our_s),
    sense = ">=", must = 3, aim = 10
  )
  verdict("release: our memory / its, worst case", max(rows$our_mb / rows$release_mb), must = 0.5)
}
