# The matrix with a row for each level of mode k.
unfold <- function(x, k) {
  matrix(aperm(x, c(k, seq_along(dim(x))[-k])), dim(x)[k], prod(dim(x)[-k]))
}

# The inverse of unfold(), for any number of rows.
refold <- function(x, k, extent) {
  aperm(array(x, c(nrow(x), extent[-k])), order(c(k, seq_along(extent)[-k])))
}

multiply_mode <- function(x, k, factor) {
  cpp_expand(x, replace(vector("list", length(dim(x))), k, list(factor)), 1L)
}

# Singular values and left singular vectors of an unfolding. The Gram matrix is the quicker route,
# but is never formed on the longer side.
mode_spectrum <- function(x, k) {
  if (dim(x)[k] >= prod(dim(x)[-k])) {
    parts <- svd(unfold(x, k), nv = 0)
    return(list(values = parts$d, vectors = parts$u))
  }
  parts <- eigen(cpp_mode_gram(x, k), symmetric = TRUE)
  list(values = sqrt(pmax(parts$values, 0)), vectors = parts$vectors)
}

# As a list. asplit() would copy a long matrix several times over.
columns_of <- function(x) lapply(seq_len(ncol(x)), function(j) x[, j])
