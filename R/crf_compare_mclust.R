#' Compare with mclust
#'
#' Runs [mclust::Mclust()] on the features that the CRF used, for the genes that it assigned or
#' found to be outliers. Z-scores are first rotated onto their principal axes, since Mclust finds
#' one cluster in singular data.
#'
#' @param x What [crf_cluster()] returned, or anything that it takes.
#' @param time,... For [crf_cluster()], if `x` has no result yet or is to be clustered again.
#' @param truth Known classes to score both against: one a gene, or the name of such a column.
#' @param G The numbers of clusters to try. By default 1 to 9.
#' @param model_names The covariance models to try, such as the paper's `"EEE"`. By default all.
#' @param widen While the best of several `G` is at their edge, try more, from 2 up to 100.
#' @param features `"levels"`, `"slopes"` or `"values"`, in place of those that the CRF used.
#' @inheritParams crf_cluster
#' @return A list of class `crf_comparison`, with `print` and `plot` methods.
#'   \describe{
#'     \item{`labels`}{A data frame with a row a gene. Mclust's clusters also count from `"0"`.}
#'     \item{`ari`, `n_genes`}{The adjusted Rand index of each pair of labellings over the genes
#'       that both label, and their number.}
#'     \item{`crosstab`, `seconds`}{Genes by both labels, and the time that each method took.}
#'     \item{`crf`, `mclust`}{The [crf_result()] and the `Mclust` object.}
#'   }
#' @export
crf_compare_mclust <- function(x, time = NULL, ..., truth = NULL,
                               G = NULL, # nolint: object_name_linter.
                               model_names = NULL, widen = TRUE, features = NULL, key = "crf",
                               seed = NULL) {
  need("mclust", "install.packages")
  seed <- draw_seed(seed)
  if (is.null(stored_record(x, key)) || !is.null(time) || ...length()) {
    x <- crf_cluster(x, time, ..., key = key, seed = seed)
  }
  result <- crf_result(x, key)
  labels <- data.frame(crf = unname(result$cluster), mclust = NA)
  if (!is.null(truth)) {
    labels$truth <- read_classes(truth, "truth", x, result$data)
  }
  input <- call_python("mclust_input",
    course = for_python(result$data), result = result_for_python(result), features = features,
    G = G, model_names = model_names, widen = widen, rng = seed
  )
  shared <- new.env(parent = baseenv())
  sys.source(input$script, shared) # the search that Python's tl.mclust runs too
  fit <- do.call(shared$fit_mclust, c(list(input$features), input$search))
  labels$mclust[input$rows] <- fit$classification - 1
  labels$mclust <- factor(labels$mclust, seq_len(fit$G) - 1)
  agreement <- lapply(call_python("compare", labels = labels), as.matrix)
  names(dimnames(agreement$crosstab)) <- c("crf", "mclust")
  rownames(labels) <- if (!is.null(names(result$cluster))) make.unique(names(result$cluster))
  seconds <- c(crf = result$seconds, mclust = fit$seconds)
  structure(
    c(agreement, list(labels = labels, seconds = seconds, crf = result, mclust = fit)),
    class = "crf_comparison"
  )
}

#' @rdname crf_compare_mclust
#' @export
print.crf_comparison <- function(x, ...) {
  cat(
    sprintf("CRF: %d clusters in %.2f s\n", length(x$crf$clusters), x$seconds[["crf"]]),
    sprintf("Mclust: %d clusters in %.2f s", x$mclust$G, x$seconds[["mclust"]]),
    " (model ", x$mclust$modelName, ")\n\nAdjusted Rand index\n",
    sep = ""
  )
  print(round(x$ari, 3))
  cat("\nGenes that both label\n")
  print(x$n_genes)
  cat("\n")
  print(x$crosstab)
  invisible(x)
}

#' @param which What to draw: the `"crosstab"`, or the clusters of `"crf"` or `"mclust"`.
#' @rdname crf_compare_mclust
#' @export
plot.crf_comparison <- function(x, which = c("crosstab", "crf", "mclust"), ...) {
  labels <- x$labels$mclust
  switch(match.arg(which),
    crosstab = draw_crosstab(x$crosstab, sprintf("Adjusted Rand index %.2f", x$ari[1, 2])),
    crf = plot(x$crf, ...),
    mclust = draw_clusters(x$crf, labels, distinct_colours(nlevels(labels)), ..., prefix = "Mclust")
  )
  invisible(x)
}

draw_crosstab <- function(counts, title) {
  shares <- counts / rowSums(counts)
  graphics::image(seq_len(ncol(counts)), seq_len(nrow(counts)), t(shares),
    zlim = c(0, 1), ylim = c(nrow(counts) + 0.5, 0.5), axes = FALSE,
    col = grDevices::hcl.colors(50, "Blues 3", rev = TRUE),
    xlab = "Mclust", ylab = "CRF", main = title, font.main = 1
  )
  short <- lapply(dimnames(counts), sub, pattern = "^unassigned$", replacement = "none")
  graphics::axis(1, seq_len(ncol(counts)), short$mclust, tick = FALSE)
  graphics::axis(2, seq_len(nrow(counts)), short$crf, tick = FALSE, las = 1)
  graphics::text(col(counts), row(counts), ifelse(counts > 0, counts, ""),
    col = ifelse(shares > 0.55, "white", "black")
  )
}
