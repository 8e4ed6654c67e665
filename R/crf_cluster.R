#' Cluster gene expression time courses
#'
#' Groups genes by the shape of their time course, with no cluster count. Raw counts are corrected
#' for depth and logged, equal times are replicates, and flat genes are set aside.
#'
#' @param x Genes x samples: a matrix (dense or sparse), a data frame (wide or long), a
#'   `SummarizedExperiment` or subclass, an `ExpressionSet`, or a course from [crf_read_table()].
#'   `NA` marks a gap.
#' @param time The time of each sample: numbers, text such as `"30min"` or `"day 2"`, an ordered
#'   factor, a `difftime` or dates. Or the name of such a column of the sample table. By default
#'   the column `time`, or else what column names such as `wt_t15_r1` say.
#' @param condition The condition of each sample, or the name of such a column. Genes are clustered
#'   on the joined courses. By default a column named `condition`. `FALSE` treats equal times as
#'   replicates.
#' @param assay The assay to use. By default `"X"`, `"logcounts"`, `"counts"` or else the first.
#' @param mask The genes to cluster: `TRUE` or `FALSE` for each, the name of such a column of the
#'   gene table, or gene names. Depth is still measured on all genes.
#' @param resolution Multiplies the number of clusters: 2 gives about twice as many.
#' @param method `"auto"` takes its settings from the data; `"paper"` is the algorithm as published.
#' @param paper For `method = "paper"`, a list with any of `pool_size`, `n_similar`,
#'   `use_different`, `n_probes`, `threshold`, `features`, `max_sweeps`, `tolerance` and
#'   `max_voters`, as in the Python package's `PaperSettings`.
#' @param transform `"auto"` corrects counts and abundances for depth and logs them. `"normalize"`
#'   always does both, `"log"` only logs, and `"none"` takes the values as they are.
#' @param key The name of the result in a `SummarizedExperiment` or `ExpressionSet`.
#' @param seed A whole number, which gives the labels that `rng` gives in Python. By default it is
#'   drawn from R's generator, so [set.seed()] repeats a run.
#' @param n_threads By default all cores. The labels do not depend on it.
#' @return A `SummarizedExperiment` comes back with `crf`, `crf_status`, `crf_confidence`,
#'   `crf_nearest` and the matrix `crf_membership` in `rowData(x)`, and diagnostics in
#'   `metadata(x)$crf`. Times and conditions given as vectors are kept as `x$crf_time` and
#'   `x$crf_condition`. An `ExpressionSet` has the same in `fData(x)` and `notes(x)`. Any other
#'   input gives a [crf_result()].
#' @references Li, Yuan and Wilson (2008), \doi{10.1093/bioinformatics/btn375}
#' @examplesIf nzchar(Sys.getenv("RETICULATE_PYTHON"))
#' hours <- c(0, 1, 2, 4, 8, 12, 24)
#' shapes <- rbind(exp(-hours / 4), dgamma(hours, 4) * 5, hours / 24)
#' x <- shapes[rep(1:3, 50), ] + rnorm(150 * 7, sd = 0.05)
#' fit <- crf_cluster(x, hours)
#' summary(fit)
#' plot(fit)
#' @export
crf_cluster <- function(x, time = NULL, condition = NULL, assay = NULL, mask = NULL,
                        resolution = 1, method = "auto", paper = NULL, transform = "auto",
                        key = "crf", seed = NULL, n_threads = NULL) {
  check_key(key)
  course <- read_course(x, time, condition, assay, key)
  reply <- call_python("cluster",
    course = for_python(course), time_key = course$time_key, condition_key = course$condition_key,
    mask_obs = read_mask(mask, x, course), resolution = resolution, method = method, paper = paper,
    transform = transform, rng = draw_seed(seed), n_threads = n_threads
  )
  deliver(reply, course, x, key)
}

check_key <- function(key) {
  if (!is_name(key) || !nzchar(key)) {
    fail('key must be one name, such as "crf".')
  }
}
