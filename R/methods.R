#' Print, summarise and plot a result
#'
#' @param x,object A [crf_result()].
#' @param clusters The clusters to draw. By default all.
#' @param max_genes The most genes to draw behind each cluster's mean.
#' @param ... For `plot`, graphical parameters for [par()]. Otherwise unused.
#' @return `summary` gives a data frame with a row a cluster, and `as.data.frame` one with a row a
#'   gene. `print` and `plot` return `x` invisibly.
#' @name crf_result-methods
NULL

#' @rdname crf_result-methods
#' @export
print.crf_result <- function(x, ...) {
  cat(
    length(x$cluster), " genes at ", nrow(x$points), " points: ", length(x$clusters),
    ngettext(length(x$clusters), " cluster", " clusters"), " (method ", x$params$method, ")\n",
    sep = ""
  )
  statuses <- table(x$status)
  cat("Genes: ", toString(paste(statuses, names(statuses))[statuses > 0]), "\n", sep = "")
  cat("Values: ", toString(x$params$transformations), "\n", sep = "")
  if (length(x$clusters)) {
    print(table(cluster = x$cluster))
  }
  invisible(x)
}

#' @rdname crf_result-methods
#' @export
summary.crf_result <- function(object, ...) {
  clusters <- as.vector(object$clusters)
  labels <- factor(object$cluster, clusters)
  peaks <- object$points[max.col(object$profiles, "first"), ]
  table <- data.frame(
    cluster = factor(clusters, clusters),
    genes = tabulate(labels, length(clusters)),
    peak_time = peaks$time,
    confidence = as.numeric(tapply(object$confidence, labels, mean))
  )
  if (any(nzchar(object$points$condition))) {
    table$peak_condition <- peaks$condition
  }
  if (!is.null(stability <- object[["stability"]])) {
    table$stability <- stability$jaccard[match(clusters, rownames(stability))]
  }
  table
}

#' @rdname crf_result-methods
#' @export
as.data.frame.crf_result <- function(x, ...) {
  columns <- Filter(Negate(is.null), unclass(x)[setdiff(names(gene_fields), "membership")])
  data.frame(gene = names(x$cluster) %||% seq_along(x$cluster), lapply(columns, unname))
}

#' @rdname crf_result-methods
#' @export
plot.crf_result <- function(x, clusters = NULL, max_genes = 100, ...) {
  known <- as.vector(x$clusters)
  clusters <- as.character(clusters %||% known)
  if (!length(clusters) || !all(clusters %in% known)) {
    fail("There is no such cluster to draw. The result has ", length(known), ": ", toString(known))
  }
  colours <- stats::setNames(distinct_colours(length(known)), known)
  draw_clusters(x, factor(x$cluster, clusters), colours[clusters], max_genes, ...)
  invisible(x)
}
