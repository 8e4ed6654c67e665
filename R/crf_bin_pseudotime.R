#' Pool cells along pseudotime
#'
#' Turns genes x cells into genes x bins on a log2 scale, for [crf_cluster()]. A sparse matrix is
#' never made dense.
#'
#' @param x Genes x cells: a matrix, a `dgCMatrix` or a `SingleCellExperiment`.
#' @param pseudotime,mask,weights,donor A value for each cell, or the name of such a column of
#'   `colData(x)`: its pseudotime (`NA` drops the cell), whether it is in the lineage, its weight,
#'   and its donor. Donors are pooled apart, as replicates.
#' @param bins The number of bins, which hold equally many cells, or their edges. By default 20, or
#'   fewer if there are few cells.
#' @param assay The assay to use. By default `"counts"`, `"logcounts"` or else the first.
#' @param min_cells A bin with fewer cells, from one donor, is dropped.
#' @param scale What the matrix holds: `"counts"`; normalised `"log1p"` or `"log2"` values; or
#'   others, to be averaged `"as_is"`. `"auto"` tells from the values, and takes `"logcounts"` as
#'   `"log2"`.
#' @return A `SummarizedExperiment` for one, and otherwise a course, as from [crf_read_table()]. Its
#'   samples have `time` and `n_cells`, and `binning` (in `metadata()`) counts the cells dropped.
#' @export
crf_bin_pseudotime <- function(x, pseudotime, bins = NULL, assay = NULL, mask = NULL,
                               weights = NULL, donor = NULL, min_cells = 10, scale = "auto") {
  course <- unpack(x, assay, preferred = c("counts", "logcounts"))
  given <- list(pseudotime = pseudotime, mask = mask, weights = weights, donor = donor)
  for (role in names(Filter(Negate(is.null), given))) {
    course <- with_factor(course, role, given[[role]], "cell")
  }
  reply <- call_python("bin_pseudotime",
    values = course$values, cells = course$samples, key = course$pseudotime_key,
    mask_obs = course$mask_key, weights = course$weights_key, donor_key = course$donor_key,
    bins = bins, min_cells = min_cells,
    scale = if (identical(scale, "auto") && identical(course$assay, "logcounts")) "log2" else scale
  )
  binned <- course_from_python(reply, rownames(course$values))
  if (!is_summarized(x)) {
    return(with_entries(binned, list(binning = reply$binning)))
  }
  SummarizedExperiment::SummarizedExperiment(
    list(logcounts = binned$values),
    rowData = gene_columns(x), colData = binned$samples, metadata = list(binning = reply$binning)
  )
}
