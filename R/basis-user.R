basis_from_matrix <- function(x) {
  new_basis("matrix", size = ncol(x), matrix = plain_basis_values(x))
}

matrix_family <- function() {
  grid_family(
    "user's matrix",
    complete = function(basis, axis) {
      check_basis_rows(basis$matrix, length(axis$coords), axis)
      basis
    },
    rows = function(basis, position) {
      combine(basis$matrix[position, , drop = FALSE], basis$transform)
    }
  )
}

basis_from_function <- function(fun) {
  if (identical(names(formals(fun))[1:2], c("size", "decay")) || identical(fun, basis_identity)) {
    abort("`basis` is a constructor that was not called. Add brackets, as in `basis_cosine()`.")
  }
  new_basis("function", fun = fun)
}

function_family <- function() {
  list(
    name = function(basis) "user's function", series = FALSE,
    complete = function(basis, axis) {
      basis$range <- default_range(axis)
      basis$size <- ncol(call_basis_function(basis, axis, axis$coords))
      basis
    },
    evaluate = function(basis, ...) combine(evaluate_basis_function(basis, ...), basis$transform),
    reach = "range",
    derivatives = function(basis) if ("deriv" %in% names(formals(basis$fun))) Inf else 0
  )
}

# Functions such as splines::bs() and poly() choose their knots or scale from the coordinates they
# are given, so a second call on other coordinates would silently give another basis. Those with a
# predict() method are asked through it. The rest see the grid again, and must not change on it.
evaluate_basis_function <- function(basis, axis, at, deriv) {
  on_grid <- call_basis_function(basis, axis, axis$coords, deriv)
  position <- grid_position(axis, at)
  if (!anyNA(position)) {
    return(on_grid[position, , drop = FALSE])
  }
  grid_rows <- seq_along(axis$coords)
  extensions <- list(
    function(coords) call_basis_function(basis, axis, coords, deriv),
    function(coords) predict_basis_function(basis$fun(axis$coords), coords)
  )
  for (extend in extensions) {
    values <- extend(c(axis$coords, at))
    if (isTRUE(all.equal(values[grid_rows, , drop = FALSE], on_grid, tolerance = 1e-10))) {
      return(values[-grid_rows, , drop = FALSE])
    }
  }
  abort(
    "The `basis` function of mode ", quote_names(axis$name), " changes with the set of ",
    "coordinates it is given, so it has no values between them. Fix its knots, centre and scale."
  )
}

predict_basis_function <- function(values, coords) {
  if (inherits(values, c("basis", "poly"))) plain_basis_values(stats::predict(values, coords))
}

call_basis_function <- function(basis, axis, at, deriv = 0) {
  values <- if ("deriv" %in% names(formals(basis$fun))) {
    basis$fun(at, deriv = deriv)
  } else {
    basis$fun(at)
  }
  check_basis_rows(values, length(at), axis)
  plain_basis_values(values)
}

plain_basis_values <- function(x) {
  if (!is.numeric(x) || length(x) == 0 || !all(is.finite(x))) {
    abort("A `basis` matrix, or the result of a `basis` function, must hold finite numbers.")
  }
  matrix(as.double(x), NROW(x))
}

check_basis_rows <- function(x, rows, axis) {
  if (NROW(x) != rows) {
    abort(
      "The `basis` of mode ", quote_names(axis$name), " has ", NROW(x), " rows, but needs ", rows,
      ": one per coordinate. To give each mode its own basis, pass a list."
    )
  }
}
