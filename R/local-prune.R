# What the data do not ask for is taken out of a learned process. The prior alone would keep it.

# The deviance that each loading must save. Those that are fitted to noise save up to about 2. Their
# prior does not restrain them, since the other modes' variances make up for any scale it imposes.
price_of_loading <- 3

priced_deviance <- function(process) {
  process$deviance + price_of_loading * sum(grepl("loadings", names(process$parameters)))
}

# The columns of loadings that the broad and the fine term may have, from the most to the fewest.
loading_ranks <- list(c(3, 3), c(3, 0), c(2, 0), c(1, 0), c(0, 0))

# Only while there are few observations for each parameter.
drop_idle_loadings <- function(process, control) {
  for (ranks in loading_ranks[-1]) {
    if (!is_flattered(process)) break
    simpler <- new_process(replace(process$sample, "ranks", list(ranks)), process)
    if (length(simpler$parameters) == length(process$parameters)) next
    simpler <- climb(simpler, optimiser_steps[["simpler"]], control)
    if (priced_deviance(simpler) > priced_deviance(process)) break
    process <- simpler
  }
  process
}

# Roughness below the noise is left by the likelihood where the prior puts it. That hardly changes
# the values, but it swamps their derivatives. So each such variance must save this much deviance,
# or is lowered by the second number, in logarithms.
price_of_roughness <- 1
silencing <- -12

# Unless most observed levels have observed neighbours, the data could not show it, and it stays.
drop_idle_roughness <- function(process, control) {
  is_testable <- vapply(process$sample$modes, function(x) x$ordered && x$adjacency > 1 / 4, NA)
  pattern <- paste0("[.]m(", paste(which(is_testable), collapse = "|"), ")[.](matern[12]|own)$")
  names <- names(process$parameters)
  for (j in rev(which(grepl(pattern, names) & !startsWith(names, "noise")))) {
    silenced <- process
    silenced$prior$offset <- process$prior$offset + silencing * process$prior$design[, j]
    silenced$deviance <- penalised_deviance(silenced, process$parameters, control, FALSE)$value
    if (silenced$deviance < process$deviance + price_of_roughness) process <- silenced
  }
  process
}

# The modes along which every variance without a derivative has been silenced so. A field that is
# smooth in evened coordinates is not so in the real ones.
smooth_modes <- function(process) {
  unsilenced <- local_prior(process$sample$modes, process$sample$ranks %||% loading_ranks[[1]])
  names <- names(unsilenced$offset)
  kept <- names[unsilenced$log & process$prior$offset == unsilenced$offset]
  rough <- grep("[.](matern1|own[0-9]*)$", kept[!startsWith(kept, "noise")], value = TRUE)
  is_rough <- function(k) any(grepl(paste0(".m", k, "."), rough, fixed = TRUE))
  modes <- process$sample$varying[!vapply(seq_along(process$sample$modes), is_rough, NA)]
  modes[process$sample$reading$power[modes] == 1]
}
