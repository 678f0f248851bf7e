# Finds cycles along ordered modes, as peaks in the spectrum of what the process does not expect.

# A cycle needs a few turns to be seen, and a few levels for each.
least_seasonal_levels <- 24
most_season_rounds <- 3

# A working week of half hours has about 40 harmonics that matter. Of the most striking peaks, those
# that hold the most variance go first.
most_seasons_a_round <- 20
most_peaks <- 100

add_seasons <- function(process, control) {
  steps <- optimiser_steps[["sketch"]]
  for (round in seq_len(most_season_rounds)) {
    proposed <- new_process(propose_seasons(process, control), process)
    if (season_count(proposed) == season_count(process)) break
    seasonal <- drop_idle_seasons(climb(proposed, steps, control), control)
    if (season_count(seasonal) <= season_count(process)) break
    seasonal <- climb(seasonal, 2 * steps, control)
    if (!repays_seasons(seasonal, process)) break
    process <- seasonal
  }
  process
}

# A season that only took over some of the noise looks useful when it is silenced. So the whole
# process must gain too, by half the price, since the prior has charged for the rest.
repays_seasons <- function(seasonal, process) {
  seasonal$deviance + price_of_season / 2 < process$deviance &&
    (!is_flattered(seasonal) || priced_deviance(seasonal) < priced_deviance(process))
}

# A spectrum from whole fibres with this many observations shows any cycle that could repay its
# price on the few thousand that the likelihood samples.
most_searched_for_seasons <- 5e4

# The sample, with the peaks in the spectrum of the kriging's dual added to its modes' seasons. The
# dual is white if the process is right, and a few iterations show its peaks.
propose_seasons <- function(process, control) {
  sample <- process$sample
  is_long <- function(mode) mode$ordered && !mode$planar && mode$extent >= least_seasonal_levels
  long <- which(vapply(sample$modes, is_long, NA))
  numbers <- kernel_numbers(process$prior, process$parameters)
  control$max_iter <- 3L
  dual_of <- function(part) cpp_krige(part, process$prior$layout, numbers, control, FALSE)$dual
  whole <- lazily(dual_of(sample))
  for (k in long) {
    known <- sample$modes[[k]]$seasons
    part <- first_fibres(sample, k, most_searched_for_seasons)
    dual <- if (length(part$values) < length(sample$values)) dual_of(part) else whole()
    spectrum <- periodogram(dual, part, k)
    variances <- periodogram(part$values, part, k)$variance
    peaks <- spectral_peaks(spectrum, known)
    peaks <- utils::head(peaks[order(-variances[peaks])], most_seasons_a_round)
    sample$modes[[k]]$seasons <- c(known, spectrum$frequency[peaks])
    sample$modes[[k]]$season_starts <- c(rep(1, length(known)), variances[peaks])
  }
  sample
}

# A data frame of each season's `mode`, `weight`, and `period` in the units of its coordinates.
learned_seasons <- function(process, data) {
  numbers <- kernel_numbers(process$prior, process$parameters)
  named <- function(name) unname(numbers[grep(name, names(numbers))])
  counts <- lengths(lapply(process$sample$modes, `[[`, "seasons"))
  mode <- rep(process$sample$varying, counts)
  steps <- vapply(data$axes[mode], function(axis) mean(axis_steps(axis)), 0, USE.NAMES = FALSE)
  data.frame(mode, weight = named("weight"), period = 2 * pi * steps / named("frequency"))
}

# By mode, the strongest period and those that are no harmonic of a longer one.
season_periods <- function(process, data) {
  seasons <- learned_seasons(process, data)
  lapply(split(seasons, names(data$axes)[seasons$mode]), function(own) {
    is_fundamental <- colSums(outer(own$period, own$period, function(long, short) {
      long > short & is_harmonic(short, long)
    })) == 0
    sort(own$period[is_fundamental | own$weight == max(own$weight)])
  })
}

season_count <- function(process) sum(lengths(lapply(process$sample$modes, `[[`, "seasons")))

# The deviance that a season must save. The best of a thousand frequencies in noise saves about 14.
price_of_season <- 14

drop_idle_seasons <- function(process, control) {
  sample <- process$sample
  weights <- grep("weight", names(process$parameters), value = TRUE)
  worth <- vapply(weights, function(name) {
    silenced <- replace(process$parameters, name, -30)
    prior <- (silenced[name]^2 - process$parameters[name]^2) / process$prior$sd[name]^2
    penalised_deviance(process, silenced, control, FALSE)$value - prior - process$deviance
  }, 0)
  mode <- rep(seq_along(sample$modes), lengths(lapply(sample$modes, `[[`, "seasons")))
  for (k in unique(mode)) {
    fields <- c("seasons", "season_starts")
    kept <- worth[mode == k] > price_of_season
    sample$modes[[k]][fields] <- lapply(sample$modes[[k]][fields], `[`, kept)
  }
  new_process(sample, process)
}

# The power of `values` along mode k, summed over its fibres, at twice the natural resolution. Each
# observation is moved to the nearest multiple of the step that the observed levels share.
periodogram <- function(values, sample, k) {
  at <- round(sample$coords[[k]])[sample$levels[, k] + 1]
  step <- max(1, stats::quantile(diff(sort(unique(at))), 0.1, type = 1), na.rm = TRUE)
  at <- round((at - min(at)) / step)
  fibre <- sample_fibres(sample, k)
  size <- stats::nextn(2 * (max(at) + 1))
  spread <- replace(matrix(0, size, max(fibre)), cbind(at + 1, fibre), values)
  waves <- stats::mvfft(cbind(spread, rowSums(spread)))[1 + seq_len(size %/% 2), , drop = FALSE]
  power <- Mod(waves)^2
  list(
    frequency = 2 * pi * seq_len(nrow(power)) / size / step, fibres = max(fibre),
    power = rowSums(power[, -ncol(power), drop = FALSE]), shared = power[, ncol(power)],
    variance = 2 * rowSums(power[, -ncol(power), drop = FALSE]) / sum(tabulate(fibre)^2)
  )
}

spectral_peaks <- function(spectrum, known) {
  n <- length(spectrum$power)
  if (n < 12) {
    return(integer())
  }
  window <- min(2 * (n %/% 2) - 1, 2 * ceiling(2 * sqrt(n)) + 1)
  excess <- function(power) power / pmax(stats::runmed(power, window, endrule = "constant"), 1e-300)
  # Against the median, noise passes log2(n) about once. Independent fibres average it down.
  surprise <- pmax(
    excess(spectrum$shared) / (log2(n) + 2),
    excess(spectrum$power) / (1 + (log2(n) + 1) / sqrt(spectrum$fibres))
  )
  # Fewer than three turns are a trend.
  surprise[1:5] <- 0
  resolution <- 4 * spectrum$frequency[1]
  found <- integer()
  for (peak in utils::head(order(surprise, decreasing = TRUE), sum(surprise > 1))) {
    frequency <- spectrum$frequency[peak]
    taken <- c(known, spectrum$frequency[found])
    if (all(abs(frequency - taken) > resolution)) found <- c(found, peak)
    if (length(found) == most_peaks) break
  }
  found
}
