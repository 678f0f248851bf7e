# What an R user would run instead. Each peer is told the kind of every mode, gets standardised
# data, and keeps whichever of its settings does best on the hidden cells, which no user could know.
# A peer is a function of (x, modes) that returns its settings, each a function that completes x.

# Applies `complete` to the matrix whose rows run over the modes `over`.
on_unfolding <- function(x, over, complete) fold(complete(unfold(x, over)), over, dim(x))

peer_softimpute <- function(x, modes) {
  unfoldings <- if (length(dim(x)) == 2) 1 else seq_along(dim(x))
  grid <- expand.grid(share = 10^-seq(1, 3.5, 0.5), mode = unfoldings)
  warm <- NULL
  complete <- function(flat, share) {
    warm <<- softImpute::softImpute(flat,
      rank.max = min(dim(flat) - 1, 60), lambda = share * softImpute::lambda0(flat),
      type = "svd", warm.start = if (share < grid$share[1]) warm
    )
    softImpute::complete(flat, warm)
  }
  Map(function(share, mode) {
    function() on_unfolding(x, mode, function(flat) complete(flat, share))
  }, grid$share, grid$mode)
}

peer_parafac <- function(x, modes) {
  if (!length(dim(x)) %in% 3:4) {
    return(list())
  }
  spline <- modes != "label" & dim(x) >= 10
  complete <- function(rank, smooth) {
    const <- ifelse(smooth & spline, "smooth", "uncons")
    control <- if (smooth) multiway::const.control(const, df = pmin(40, pmax(7, dim(x) %/% 2)))
    fitted(multiway::parafac(x, rank,
      nstart = 1, const = const, control = control, maxit = 300, ctol = 1e-7, verbose = FALSE
    ))
  }
  grid <- expand.grid(rank = c(3, 8, 20), smooth = c(FALSE, TRUE))
  Map(function(rank, smooth) function() complete(rank, smooth), grid$rank, grid$smooth)
}

# Tensor-product splines by REML: one surface per slice over the two longest smooth modes, and one
# fit over all smooth modes per level of the others.
peer_mgcv <- function(x, modes) {
  smooth <- which(modes != "label" & dim(x) >= 4)
  smooth <- smooth[order(-dim(x)[smooth])]
  lapply(unique(list(head(smooth, 2), smooth)), function(over) {
    cells <- expand.grid(lapply(dim(x)[over], seq_len))
    complete <- function(flat) {
      apply(flat, 2, spline_fill, cells = cells, size = if (ncol(flat) <= 6) 700 else 250)
    }
    function() on_unfolding(x, over, complete)
  })
}

spline_fill <- function(y, cells, size) {
  seen <- cbind(cells, y = y)[!is.na(y), ]
  levels <- vapply(seen[names(cells)], function(v) length(unique(v)), 0)
  if (nrow(seen) < 4^ncol(cells) || any(levels < 3)) {
    return(rep(sum(seen$y) / max(1, nrow(seen)), length(y)))
  }
  share <- (min(size, nrow(seen) / 1.5) / prod(levels))^(1 / ncol(cells))
  k <- pmax(3, pmin(levels, floor(levels * share)))
  model <- as.formula(sprintf("y ~ te(%s, k = c(%s))", toString(names(cells)), toString(k)))
  c(predict(mgcv::bam(model, data = seen, discrete = TRUE), cells))
}

peer_linear <- function(x, modes) {
  lapply(which(modes != "label"), function(mode) {
    function() on_unfolding(x, mode, function(flat) apply(flat, 2, linear_fill))
  })
}

linear_fill <- function(y) {
  if (sum(!is.na(y)) < 2) {
    return(rep(sum(y, na.rm = TRUE), length(y)))
  }
  approx(seq_along(y), y, seq_along(y), rule = 2)$y
}

field_peers <- list(
  softImpute = peer_softimpute, multiway = peer_parafac, mgcv = peer_mgcv, approx = peer_linear
)

# The peer's best error and the seconds for all its settings, which share `limit` seconds.
# A setting that fails or is stopped scores Inf.
run_peer <- function(case, peer, limit = 300) {
  centre <- mean(case$x, na.rm = TRUE)
  scale <- sd(case$x, na.rm = TRUE)
  error <- Inf
  seconds <- 0
  for (complete in field_peers[[peer]]((unname(case$x) - centre) / scale, case$modes)) {
    if (seconds >= limit) break
    set.seed(1)
    run <- timed_within(limit - seconds, complete())
    seconds <- seconds + run$seconds
    if (!is.null(run$value)) error <- min(error, case_error(case, centre + scale * run$value))
  }
  list(error = error, seconds = seconds, stopped = seconds >= limit)
}

# Each peer's error, which is the same on any machine, so read from BENCH_DATA if it is there.
peer_errors <- function(case) {
  file <- data_file("field", "peers.csv")
  if (is.null(file)) {
    return(vapply(names(field_peers), function(peer) run_peer(case, peer)$error, 0))
  }
  known <- read.csv(file)
  known <- known[known$array == case$name & known$pattern == case$pattern, ]
  stats::setNames(known$error, known$peer)
}

# Loading a package is no part of its running time.
load_peers <- function() for (peer in c("softImpute", "multiway", "mgcv")) loadNamespace(peer)
