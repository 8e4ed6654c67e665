# The one file that knows where a result lives in a container.

gene_fields <- c(
  cluster = "", status = "_status", confidence = "_confidence", nearest = "_nearest",
  membership = "_membership", gene_stability = "_stability"
)

#' The result of a clustering
#'
#' Takes the result out of a `SummarizedExperiment` or `ExpressionSet`, in the form that
#' [crf_cluster()] returns for a matrix. It holds only plain R values, so [saveRDS()] keeps it.
#'
#' @param x What [crf_cluster()] or [crf_predict()] returned, or a subset of its genes.
#' @inheritParams crf_cluster
#' @return A list of class `crf_result`, with `print`, `summary`, `plot` and `as.data.frame`
#'   methods.
#'   \describe{
#'     \item{`cluster`}{A factor of `"0"`, `"1"`, ... in order of peak time; `NA` if unassigned.}
#'     \item{`status`}{`assigned`, `flat`, `too many missing`, `outlier` or `masked`.}
#'     \item{`confidence`, `membership`}{The probability of the label, and of each cluster.}
#'     \item{`nearest`}{The nearest cluster, which outliers have too.}
#'     \item{`profiles`, `points`}{Clusters x points of mean z-scores, and each point's time and
#'       condition.}
#'     \item{`params`}{Every setting as resolved, and the `transformations` applied.}
#'     \item{`converged`, `convergence`, `ladder`}{The diagnostics of the vote.}
#'     \item{`model`, `data`}{What prediction and revision need.}
#'   }
#' @export
crf_result <- function(x, key = "crf") {
  if (inherits(x, "crf_result")) {
    return(x)
  }
  record <- stored_record(x, key)
  if (is.null(record)) {
    fail("x has no result under '", key, "'. Run crf_cluster() first, or name its key.")
  }
  layer <- record$params$layer
  course <- unpack(x, if (nzchar(layer)) layer)
  columns <- gene_columns(x)
  genes <- lapply(gene_fields, function(suffix) columns[[paste0(key, suffix)]])
  new_result(genes, record, course)
}

stored_record <- function(x, key) {
  if (inherits(x, "crf_result")) {
    return(unclass(x)[setdiff(names(x), c(names(gene_fields), "data"))])
  }
  record <- if (is_bioconductor(x)) container_notes(x)[[key]]
  if (is.list(record) && !is.null(record$format_version)) record
}

new_result <- function(genes, record, course) {
  names <- rownames(course$values)
  dimnames(genes$membership) <- list(names, as.vector(record$clusters))
  for (field in setdiff(names(genes), "membership")) {
    if (!is.null(genes[[field]])) names(genes[[field]]) <- names
  }
  structure(c(genes, record, list(data = course)), class = "crf_result")
}

# Python's reply in the form that suits the input.
deliver <- function(reply, course, x, key) {
  record <- reply$record
  record$params$layer <- course[["assay"]] %||% ""
  rownames(record$profiles) <- as.vector(record$clusters)
  genes <- c(reply$genes, list(membership = reply$membership))
  attr(genes$membership, "dtype") <- NULL
  if (!is_bioconductor(x)) {
    return(new_result(genes, record, course))
  }
  colnames(genes$membership) <- as.vector(record$clusters)
  columns <- stats::setNames(genes[names(gene_fields)], paste0(key, gene_fields))
  annotate(x, columns, course$added, stats::setNames(list(record), key))
}

result_for_python <- function(result) {
  genes <- lapply(unclass(result)[c("cluster", "status", "nearest")], unname)
  list(genes = list2DF(genes), membership = result$membership, record = stored_record(result))
}
