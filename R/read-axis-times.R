# Reads text as months, dates or times, with the year first.

zone_pattern <- " ?(Z|UTC|GMT|[-+]([01][0-9])(:?([0-5][0-9]))?)"
clock_pattern <- "[ T.][0-9]{1,2}[:.][0-9]{2}([:.][0-9]{2}([.][0-9]+)?)?"
time_pattern <- paste0(
  "^X?[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}(", clock_pattern, "(", zone_pattern, ")?)?$"
)

has_zone <- function(text) matches(paste0(clock_pattern, zone_pattern, "$"), text)

# NA where `text` is none of them. `zone` is that of the times that do not state their own.
text_times <- function(text, zone = "UTC") {
  month <- matches("^([12][0-9]{3}[-/]|X(19|20)[0-9]{2}[.])(0[1-9]|1[0-2])$", text)
  text[month] <- paste0(text[month], "-01")
  text[!matches(time_pattern, text)] <- NA
  zoned <- has_zone(text)
  times <- clock_times(replace(text, zoned, NA), zone)
  local <- clock_times(erase(paste0(zone_pattern, "$"), text[zoned]), "UTC")
  .POSIXct(replace(as.double(times), zoned, as.double(local) - zone_seconds(text[zoned])), zone)
}

clock_times <- function(text, zone) {
  fields <- sub("^X?([0-9]+).([0-9]+).([0-9]+).?([0-9]*).?([0-9]*).?([0-9.]*)$",
    "\\1 \\2 \\3 \\4 \\5 \\6", text
  )
  padded <- replace(sprintf("%s 0 0 0", fields), is.na(fields), NA)
  as.POSIXct(strptime(padded, "%Y %m %d %H %M %OS", tz = zone))
}

# How far each time's zone is ahead of UTC. strptime() reads neither "+05" nor "UTC" everywhere.
zone_seconds <- function(text) {
  part <- function(group) sub(paste0("^.*[0-9]", zone_pattern, "$"), group, text)
  sign <- ifelse(startsWith(part("\\1"), "-"), -1, 1)
  sign * (3600 * as.double(part("0\\2")) + 60 * as.double(part("0\\4")))
}

check_zones <- function(text, name) {
  zoned <- has_zone(text)
  if (any(zoned) && !all(zoned)) {
    abort_ambiguous(name, text[!zoned], "has no time zone, unlike the other levels", "Add it.")
  }
  # make.names() turns both "+0200" and "-0200" into what looks like a fraction of a second.
  mangled <- matches("^X.*[T.][0-9]{2}[.][0-9]{2}([.][0-9]{2})?[.][01][0-9](00|30|45)$", text)
  if (all(mangled)) {
    cure <- "Read the file with `check.names = FALSE`."
    abort_ambiguous(name, text, "may have lost the sign of its offset from UTC", cure)
  }
}
