# Installs the R packages that DESCRIPTION names and this machine lacks: Debian's builds where
# they exist, because they come compiled and suit Debian's R, and the rest from CRAN.
#
#   Rscript tools/dependencies.R [FIELD ...]     (from the repository's root)

# Installs what the package needs to build, and what the given fields of DESCRIPTION name.
install_dependencies <- function(fields = character()) {
  wanted <- package_names(read.dcf("DESCRIPTION", c("Imports", "LinkingTo", fields)))
  if (length(absent(wanted)) == 0) {
    return(invisible())
  }
  use_writable_library()
  use_cran_mirror()
  cran <- utils::available.packages(filters = "duplicates")
  from_cran <- install_debian_builds(absent(wanted), cran)
  for (package in intersect(from_cran, overstated_r_version)) install_on_this_r(package, cran)
  if (length(absent(from_cran)) > 0) {
    utils::install.packages(absent(from_cran), Ncpus = parallel::detectCores())
  }
  if (length(absent(wanted)) > 0) {
    stop("Could not install ", toString(absent(wanted)), ": see the messages above.", call. = FALSE)
  }
}

package_names <- function(fields) {
  entries <- unlist(strsplit(fields[!is.na(fields)], ","))
  setdiff(trimws(sub("[(].*", "", entries)), c("R", ""))
}

absent <- function(packages) {
  Filter(function(package) !nzchar(system.file(package = package)), packages)
}

use_writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
}

use_cran_mirror <- function() {
  if ("@CRAN@" %in% getOption("repos")) utils::chooseCRANmirror(ind = 1, local.only = TRUE)
}

# Takes from Debian what it has of `packages`, then of the others' dependencies, and so on down.
# Returns the packages that are left for CRAN.
install_debian_builds <- function(packages, cran) {
  left <- character()
  while (length(packages) > 0) {
    system2("tools/apt-install", paste0("r-cran-", tolower(packages)))
    left <- c(left, absent(packages))
    needs <- cran[rownames(cran) %in% left, c("Depends", "Imports", "LinkingTo")]
    packages <- setdiff(absent(package_names(needs)), left)
  }
  left
}

# rrcov3way, which holds the amino-acid data, imports ThreeWay. That is plain R and loads on R 4.2,
# but its current release asks for R 4.5.
overstated_r_version <- "ThreeWay"

install_on_this_r <- function(package, cran) {
  utils::untar(utils::download.packages(package, tempdir(), cran)[1, 2], exdir = tempdir())
  folder <- file.path(tempdir(), package)
  description <- read.dcf(file.path(folder, "DESCRIPTION"))
  description[, "Depends"] <- toString(package_names(description[, "Depends"]))
  write.dcf(description, file.path(folder, "DESCRIPTION"))
  utils::install.packages(folder, repos = NULL, type = "source")
}

if (sys.nframe() == 0) install_dependencies(commandArgs(TRUE))
