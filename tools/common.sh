# Sourced by the scripts in tools/ and by .ci/run. Moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root="$PWD"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

# need_programs PROGRAM[:DEBIAN_PACKAGE] ...
need_programs() {
  local entry lacking=()
  for entry in "$@"; do
    command -v "${entry%:*}" >/dev/null || lacking+=("${entry#*:}")
  done
  [ "${#lacking[@]}" -eq 0 ] || tools/apt-install "${lacking[@]}"
  for entry in "$@"; do
    command -v "${entry%:*}" >/dev/null && continue
    echo "Please install ${entry%:*} (Debian's package is ${entry#*:}) and run this again." >&2
    exit 1
  done
}

# need_packages [FIELD ...]: R, a compiler, and the R packages in those fields of DESCRIPTION.
need_packages() {
  need_programs Rscript:r-base-dev make:r-base-dev c++:r-base-dev gfortran:r-base-dev
  Rscript tools/dependencies.R "$@"
}

# install_package [OPTION ...]: installs into a new library and puts that first on R's path.
install_package() {
  local library
  library="$(mktemp -d -p "$scratch")"
  tools/install "$library" "$@"
  export R_LIBS="$library${R_LIBS:+:$R_LIBS}"
}

# use_makevars LINE ...: compiles with the user's settings, and then these.
use_makevars() {
  printf '%s\n' "-include ${R_MAKEVARS_USER:-$HOME/.R/Makevars}" "$@" >"$scratch/Makevars"
  export R_MAKEVARS_USER="$scratch/Makevars"
}

# Flags that mark other people's headers as such, so that warnings are about our code alone.
system_includes() {
  Rscript -e 'linked <- file.path(find.package(c("Rcpp", "RcppEigen")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), linked)))'
}
