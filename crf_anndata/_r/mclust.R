# The search that both tl.mclust and the R package's crf_compare_mclust run.

most_clusters <- 100

# The Mclust object with the best BIC, and its `seconds`.
# A best count at the edge of several widens them.
fit_mclust <- function(features, counts, model_names, widen, seed) {
  check_model_names(model_names, ncol(features))
  restore_generator <- generator_restorer()
  on.exit(restore_generator())
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  # Mclust looks for this name in its caller, and mclust is not attached.
  mclustBIC <- mclust::mclustBIC # nolint: object_name_linter, object_usage_linter.
  started <- proc.time()[["elapsed"]]
  counts <- as.vector(counts)
  model_names <- as.vector(model_names)
  fit <- mclust::Mclust(features, G = counts, modelNames = model_names, verbose = FALSE)
  if (is.null(fit)) {
    stop(
      "No model of mclust fits these ", nrow(features), " genes in ", ncol(features),
      " dimensions. Try a lower G, or a simpler model such as EII.",
      call. = FALSE
    )
  }
  while (widen && length(more <- beyond_edge(counts, fit$G, nrow(features)))) {
    counts <- sort(c(counts, more))
    fit <- mclust::Mclust(
      features,
      G = counts, modelNames = model_names, x = fit$BIC, verbose = FALSE
    )
  }
  fit$seconds <- proc.time()[["elapsed"]] - started
  fit
}

beyond_edge <- function(counts, best, n_genes) {
  if (length(counts) == 1 || !best %in% range(counts)) {
    return(NULL)
  }
  reach <- max(5, best %/% 2)
  more <- if (best == max(counts)) best + seq_len(reach) else best - seq_len(reach)
  more[more >= 2 & more <= min(most_clusters, n_genes - 1)]
}

check_model_names <- function(model_names, n_dimensions) {
  known <- if (n_dimensions == 1) c("E", "V") else mclust::mclust.options("emModelNames")
  if (!all(model_names %in% known)) {
    stop(
      "model_names must be among ", toString(known), ", not ",
      toString(setdiff(model_names, known)), ".",
      call. = FALSE
    )
  }
}

generator_restorer <- function() {
  saved <- globalenv()$.Random.seed
  function() {
    if (is.null(saved)) {
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", saved, envir = globalenv()) # nolint: object_name_linter.
    }
  }
}

# What Python keeps of a fit.
describe_mclust <- function(...) {
  fit <- fit_mclust(...)
  list(
    labels = as.integer(fit$classification),
    posteriors = matrix(fit$z, fit$n),
    model = fit$modelName,
    bic = as.data.frame(fit$BIC[, , drop = FALSE]),
    seconds = fit$seconds,
    version = getNamespaceVersion("mclust")[[1]]
  )
}
