#' Give new genes the clusters of a reference
#'
#' A gene that fits no cluster is left unassigned, as an outlier or as flat.
#'
#' @param x New genes, in any form that [crf_cluster()] takes, or one gene as a vector. They must be
#'   at the reference's times and conditions, and on its scale.
#' @param reference What [crf_cluster()] returned, also after [saveRDS()] and [readRDS()]. Or, with
#'   `labels`, genes of known classes, which are read as `x` is.
#' @param time,condition As for [crf_cluster()]. By default as in the reference, for samples with
#'   the same names, or with none.
#' @param labels The known class of each gene of `reference`, or the name of such a column.
#' @inheritParams crf_cluster
#' @return As for [crf_cluster()].
#' @export
crf_predict <- function(x, reference, time = NULL, condition = NULL, assay = NULL, labels = NULL,
                        transform = "auto", key = "crf", n_threads = NULL) {
  check_key(key)
  if (is.null(labels)) {
    known <- crf_result(reference, key)
    course <- read_like(known, x, time, condition, assay, key)
    source <- list("predict", record = stored_record(known))
  } else {
    known <- read_course(reference, time, condition, assay, key)
    course <- read_course(x, time, condition, assay, key)
    labels <- read_classes(labels, "labels", reference, known)
    known$samples[[course$time_key]] <- known$samples[[known$time_key]]
    source <- list("predict_known", reference = for_python(known), labels = labels)
  }
  reply <- do.call(call_python, c(source, list(
    course = for_python(course), time_key = course$time_key, condition_key = course$condition_key,
    transform = transform, n_threads = n_threads
  )))
  deliver(reply, course, x, key)
}

read_like <- function(reference, x, time, condition, assay, key) {
  if (is.data.frame(x) && !all(vapply(x, is.numeric, TRUE))) {
    return(read_course(x, time, condition, assay, key))
  }
  if (is_summarized(x) && reference$params$layer %in% SummarizedExperiment::assayNames(x)) {
    assay <- assay %||% reference$params$layer
  }
  new <- unpack(x, assay)
  if (is.null(time)) {
    time <- inherited(reference$params$time_key, new, reference$data)
    condition <- condition %||% inherited(reference$params$condition_key, new, reference$data)
  }
  read_course(x, time, condition, assay, key)
}

# The name of the reference's column if the new samples have it, else its values for them.
inherited <- function(column, new, known) {
  if (column %in% names(new$samples)) {
    return(column)
  }
  if ("time" %in% names(new$samples)) {
    return(NULL)
  }
  if (is.null(colnames(new$values))) {
    return(if (ncol(new$values) == ncol(known$values)) known$samples[[column]])
  }
  rows <- match(rownames(new$samples), rownames(known$samples))
  if (!anyNA(rows)) known$samples[[column]][rows]
}
