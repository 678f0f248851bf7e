# The specialist's tool for each kind of job. Each returns `fit`, and `sd` if it has one.

# Vecchia kriging, fitted to at most 30,000 cells and predicting from all of them.
peer_gpgp <- function(job) {
  extent <- dim(job$x)
  axes <- lapply(seq_along(extent), function(k) as.numeric(dimnames(job$x)[[k]]))
  axes[lengths(axes) == 0] <- lapply(extent[lengths(axes) == 0], seq_len)
  places <- as.matrix(expand.grid(axes)) + 0
  trend <- cbind(1, scale(places[, 1:2]))
  seen <- which(!is.na(job$x))
  some <- seen[sample.int(length(seen), min(length(seen), 30000))]
  kernel <- if (length(extent) == 2) "exponential_isotropic" else "exponential_spacetime"
  model <- GpGp::fit_model(job$x[some], places[some, ], trend[some, ], kernel,
    m_seq = c(10, 30), silent = TRUE
  )
  given <- list(
    locs_pred = places[job$hidden, ], X_pred = trend[job$hidden, ], y_obs = job$x[seen],
    locs_obs = places[seen, ], X_obs = trend[seen, ], beta = model$betahat,
    covparms = model$covparms, covfun_name = kernel, m = 30,
    st_scale = if (length(extent) == 3) model$covparms[2:3]
  )
  fit <- do.call(GpGp::predictions, given)
  list(fit = fit, sd = sqrt(rowMeans((do.call(GpGp::cond_sim, c(given, nsims = 30)) - fit)^2)))
}

peer_gstat <- function(job) {
  cloud <- gstat::variogram(value ~ 1, ~ x + y, job$x)
  model <- gstat::fit.variogram(cloud, gstat::vgm(c("Exp", "Sph")))
  kriged <- gstat::krige(value ~ 1, ~ x + y, job$x, job$newdata, model, debug.level = 0)
  list(fit = kriged$var1.pred, sd = sqrt(kriged$var1.var))
}

peer_fields <- function(job) {
  suppressMessages(library(fields)) # It looks its kernels up by name.
  model <- fields::spatialProcess(job$x[1:2], job$x$value)
  at <- as.matrix(job$newdata[1:2])
  list(
    fit = c(predict(model, at)),
    sd = sqrt(fields::predictSE(model, at)^2 + model$summary[["tau"]]^2)
  )
}

# Ordinary kriging of each day, with one exponential variogram for all days, after taking out an
# offset for each station if all of them have been seen.
peer_daily_kriging <- function(job) {
  rows <- rbind(job$x, cbind(job$newdata, value = NA))
  site <- match(paste(rows$lon, rows$lat), unique(paste(rows$lon, rows$lat)))
  cell <- cbind(site, as.integer(factor(rows$day)))
  y <- replace(array(NA, apply(cell, 2, max)), cell, rows$value)
  offsets <- station_offsets(y)
  y <- y - offsets
  distance <- sp::spDists(as.matrix(rows[!duplicated(site), c("lon", "lat")]), longlat = TRUE)
  covariance <- pooled_covariance(y, distance)
  fit <- sd <- y
  for (day in which(colSums(is.na(y)) > 0)) {
    seen <- !is.na(y[, day])
    right <- rbind(covariance[seen, !seen, drop = FALSE], 1)
    weights <- solve(rbind(cbind(covariance[seen, seen], 1), c(rep(1, sum(seen)), 0)), right)
    fit[!seen, day] <- crossprod(weights, c(y[seen, day], 0))
    sd[!seen, day] <- sqrt(covariance[1, 1] - colSums(weights * right))
  }
  test <- cell[-seq_len(nrow(job$x)), ]
  list(fit = (fit + offsets)[test], sd = sd[test])
}

station_offsets <- function(y) {
  offsets <- numeric(nrow(y))
  for (round in seq_len(5 * all(rowSums(!is.na(y)) > 0))) {
    offsets <- rowMeans(sweep(y, 2, colMeans(y - offsets, na.rm = TRUE)), na.rm = TRUE)
  }
  offsets
}

pooled_covariance <- function(y, distance) {
  pairs <- which(upper.tri(distance) & distance < max(distance) / 2, arr.ind = TRUE)
  halves <- (y[pairs[, 1], ] - y[pairs[, 2], ])^2 / 2
  count <- rowSums(!is.na(halves))
  sums <- cbind(count, distance[pairs] * count, rowSums(halves, na.rm = TRUE))
  bins <- rowsum(sums, cut(distance[pairs], 15))
  cloud <- data.frame(
    np = bins[, 1], dist = bins[, 2] / bins[, 1], gamma = bins[, 3] / bins[, 1], dir.hor = 0,
    dir.ver = 0, id = factor("v")
  )
  class(cloud) <- c("gstatVariogram", "data.frame")
  start <- gstat::vgm(max(cloud$gamma), "Exp", 200, min(cloud$gamma) / 2)
  model <- gstat::fit.variogram(cloud, start, fit.method = 1)
  model$psill[2] * exp(-distance / model$range[2]) + diag(model$psill[1] + 1e-6, nrow(y))
}

# These are told the periods.
series_peer <- function(fill) function(job) list(fit = c(fill(c(job$x), job$periods))[job$hidden])

fdapace_model <- function(rows) {
  input <- fdapace::MakeFPCAInputs(as.integer(rows$id), rows$t, rows$value, sort = TRUE)
  c(fdapace::FPCA(input$Ly, input$Lt, list(dataType = "Sparse")), list(ids = unlist(input$Lid)))
}

peer_fdapace <- function(job) {
  model <- fdapace_model(job$x)
  at <- function(curve) approx(model$workGrid, curve, job$newdata$t, rule = 2)$y
  phi <- apply(model$phi, 2, at)
  who <- match(as.integer(job$newdata$id), model$ids)
  variance <- vapply(seq_along(who), function(i) {
    c(phi[i, ] %*% model$xiVar[[who[i]]] %*% phi[i, ])
  }, 0)
  list(
    fit = at(model$mu) + rowSums(phi * model$xiEst[who, , drop = FALSE]),
    sd = sqrt(pmax(variance, 0) + model$sigma2)
  )
}

peer_face <- function(job) {
  rows <- rbind(job$x, cbind(job$newdata, value = NA))
  rows <- data.frame(argvals = rows$t, subj = as.integer(rows$id), y = rows$value)
  asked <- is.na(rows$y)
  found <- predict(face::face.sparse(rows[!asked, ]), rows)
  list(fit = found$y.pred[asked], sd = sqrt(found$se.pred^2 + found$var.error.pred)[asked])
}

job_peers <- list(
  image = list(GpGp = peer_gpgp),
  survey = list(gstat = peer_gstat, fields = peer_fields),
  stations = list(kriging = peer_daily_kriging),
  series = list(
    linear = series_peer(function(x, periods) imputeTS::na_interpolation(x)),
    na_seadec = series_peer(function(x, periods) {
      imputeTS::na_seadec(ts(x, frequency = max(periods)))
    }),
    na.interp = series_peer(function(x, periods) forecast::na.interp(forecast::msts(x, periods)))
  ),
  visits = list(fdapace = peer_fdapace, face = peer_face)
)

# The best RMSE and the best interval score in Table 3 of Heaton et al. (2019), JABES 24:398-425.
published_scores <- list(heaton = c(error = 1.53, interval = 7.44, coverage = NA, seconds = NA))
