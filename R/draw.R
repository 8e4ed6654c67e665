most_panels <- 20

distinct_colours <- function(count) {
  grDevices::hcl.colors(count, "Dark 3")
}

# A panel for each level of `labels`: some of its genes as z-scores, and the mean of all.
draw_clusters <- function(result, labels, colours, max_genes = 100, ..., prefix = "Cluster") {
  rows <- which(!is.na(labels))
  if (!length(rows)) {
    fail("These clusters have no genes to draw.")
  }
  scores <- call_python("levels",
    course = for_python(result$data), result = result_for_python(result), rows = array(rows)
  )
  members <- split(seq_along(rows), labels[rows])
  before <- graphics::par(no.readonly = TRUE)
  on.exit(graphics::par(before))
  graphics::par(
    mfrow = rev(grDevices::n2mfrow(min(length(members), most_panels))),
    mar = c(3, 3, 2, 0.5), mgp = c(1.8, 0.6, 0), bty = "l"
  )
  graphics::par(list(...))
  unit <- if (nzchar(result$time_unit)) paste0(" (", result$time_unit, ")")
  for (panel in seq_along(members)) {
    draw_panel(
      scores[members[[panel]], , drop = FALSE], result$points, colours[[panel]], max_genes,
      main = paste0(prefix, " ", names(members)[panel], " (", length(members[[panel]]), " genes)"),
      xlab = paste0("Time", unit), ylim = range(scores, na.rm = TRUE)
    )
  }
}

draw_panel <- function(scores, points, colour, max_genes, ...) {
  plot(range(points$time), c(0, 0), type = "n", ylab = "z-score", font.main = 1, ...)
  shown <- round(seq(1, nrow(scores), length.out = min(max_genes, nrow(scores))))
  courses <- split(seq_len(nrow(points)), factor(points$condition, unique(points$condition)))
  if (length(courses) > 1) {
    colour <- distinct_colours(length(courses))
  }
  for (course in seq_along(courses)[length(shown) > 0]) {
    at <- courses[[course]]
    faint <- grDevices::adjustcolor(colour[course], 0.12)
    graphics::matlines(points$time[at], t(scores[shown, at, drop = FALSE]), lty = 1, col = faint)
  }
  means <- colMeans(scores, na.rm = TRUE)
  for (course in seq_along(courses)) {
    at <- courses[[course]]
    graphics::lines(points$time[at], means[at], type = "o", pch = 20, lwd = 2, col = colour[course])
  }
  if (length(courses) > 1) {
    graphics::legend("topright", names(courses), col = colour, lwd = 2, bty = "n", cex = 0.8)
  }
}
