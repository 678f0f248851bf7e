# Writes src/Makevars, which has to list every object and header because CRAN allows no wildcard.
sources <- function(pattern) sort(list.files("src", pattern, recursive = TRUE), method = "radix")

listing <- function(name, files) {
  lines <- strwrap(paste(name, "=", paste(files, collapse = " ")), width = 98, exdent = 2)
  paste(lines, collapse = " \\\n")
}

writeLines(con = "src/Makevars", c(
  "# Written by tools/document.",
  "CXX_STD = CXX17",
  "PKG_CPPFLAGS = -Icore -DEIGEN_DONT_PARALLELIZE",
  "PKG_CXXFLAGS = $(CXX_VISIBILITY) -pthread",
  "PKG_LIBS = $(LAPACK_LIBS) $(BLAS_LIBS) $(FLIBS) -pthread",
  "",
  listing("OBJECTS", sub("cpp$", "o", sources("[.]cpp$"))),
  "",
  listing("HEADERS", sources("[.]h$")),
  "",
  "all: $(SHLIB)",
  "",
  "# Objects left by an earlier install must not outlive a change to a header.",
  "$(OBJECTS): $(HEADERS)"
))
