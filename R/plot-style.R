# A picture's colours, and the changes that the user asks for in `...`.

gap_colour <- "grey62"

# Okabe and Ito's colours, which stay distinct with colour blindness.
default_palette <- function() unname(grDevices::palette.colors(9)[c(6, 7, 4, 8, 2, 3, 1, 9)])

# Signed values are centred on zero, and sizes start there.
colour_scale <- function(name, values, kind = "plain") {
  scale <- function(values, ...) {
    list(name = name, limits = finite_range(values), colours = grDevices::hcl.colors(127, ...))
  }
  switch(kind,
    plain = scale(values),
    signed = scale(c(values, -values), "Blue-Red"),
    size = scale(c(0, values), "YlOrBr", rev = TRUE)
  )
}

check_style <- function(...) {
  style <- list(...)
  checks <- list(
    main = check_text, xlab = check_text, ylab = check_text, col = check_colours,
    xlim = check_limits, ylim = check_limits, zlim = check_limits,
    pch = function(x, arg) check_number(x, arg, min = 0, max = 25, whole = TRUE),
    cex = function(x, arg) check_number(x, arg, min = 0),
    lwd = function(x, arg) check_number(x, arg, min = 0)
  )
  known <- (names(style) %||% character(length(style))) %in% names(checks)
  do.call(check_dots_empty, style[!known], quote = TRUE)
  style <- Filter(Negate(is.null), style)
  for (arg in names(style)) checks[[arg]](style[[arg]], arg)
  style
}

check_text <- function(x, arg) {
  if (!is.character(x) || length(x) != 1 || is.na(x)) {
    abort("`", arg, "` must be one string, not ", describe_value(x), ".")
  }
}

check_limits <- function(x, arg) {
  is_pair <- is_coordinate(x) && length(x) == 2
  ends <- if (is_pair) coordinate_number(plain_coordinate(x))
  if (!is_pair || !all(is.finite(ends)) || ends[1] == ends[2]) {
    abort("`", arg, "` must be two different numbers, dates or times, not ", describe_value(x), ".")
  }
}

check_colours <- function(x, arg) {
  parsed <- tryCatch(grDevices::col2rgb(x), error = function(e) NULL)
  if (length(parsed) == 0 || anyNA(x)) {
    abort("`", arg, "` must be colours, such as \"red\", not ", describe_value(x), ".")
  }
}

# The picture as it is to be drawn.
style_picture <- function(picture, style) {
  picture$title <- style$main
  if (!is.null(style$col)) picture <- recolour(picture, style$col)
  if (!is.null(style$zlim) && !is.null(picture$scales)) {
    picture$scales[[1]]$limits <- range(style$zlim)
  }
  picture$panels <- lapply(picture$panels, function(panel) {
    panel$x <- restyle_ruler(panel$x, style$xlab, style$xlim)
    panel$y <- restyle_ruler(panel$y, style$ylab, style$ylim)
    panel
  })
  settle_picture(map_layers(picture, function(layer) {
    layer$size <- layer$size * style$cex %||% 1
    layer$width <- layer$width * style$lwd %||% 1
    if (layer$shape == 16) layer$shape <- style$pch %||% 16
    layer
  }))
}

restyle_ruler <- function(ruler, name, limits) {
  ruler$name <- name %||% ruler$name
  if (!is.null(limits)) ruler$limits <- coordinate_number(plain_coordinate(limits))
  ruler
}

# One colour for an image is the dark end of a scale that starts near white.
recolour <- function(picture, colours) {
  colours <- grDevices::adjustcolor(colours)
  if (is.null(picture$scales)) {
    return(replace(picture, "palette", list(colours)))
  }
  if (length(colours) == 1) colours <- c("grey95", colours)
  picture$scales[[1]]$colours <- grDevices::colorRampPalette(colours)(127)
  picture
}

# How many contours to aim for.
contour_count <- function(contours) {
  if (is.logical(contours)) {
    return(10 * check_flag(contours, "contours"))
  }
  check_number(contours, "contours", min = 0, max = 1000, whole = TRUE)
}
