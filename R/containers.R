# The containers that users hold, behind one set of accessors.

is_summarized <- function(x) {
  isS4(x) && methods::is(x, "SummarizedExperiment")
}

is_expression_set <- function(x) {
  isS4(x) && methods::is(x, "ExpressionSet")
}

is_bioconductor <- function(x) {
  is_summarized(x) || is_expression_set(x)
}

# Values, sample table and scale of any container.
unpack <- function(x, assay = NULL, preferred = c("X", "logcounts", "counts")) {
  if (is_summarized(x)) {
    return(unpack_summarized(x, assay, preferred))
  }
  if (is_expression_set(x)) {
    assay <- choose_assay(Biobase::assayDataElementNames(x), assay, c("logcounts", "exprs"))
    values <- Biobase::assayDataElement(x, assay)
    return(new_course(values, Biobase::pData(x), assay == "logcounts", assay = assay))
  }
  if (!is.null(assay)) {
    fail("assay acts only on a SummarizedExperiment or ExpressionSet. Leave it out.")
  }
  if (inherits(x, "crf_course")) {
    return(new_course(x$values, x$samples, x$logged, x$time_unit))
  }
  new_course(if (is.numeric(x) && is.null(dim(x))) t(x) else x)
}

unpack_summarized <- function(x, assay, preferred) {
  assays <- SummarizedExperiment::assays(x)
  known <- names(assays) %||% character(length(assays))
  known[!nzchar(known)] <- paste0("assay", which(!nzchar(known)))
  assay <- choose_assay(known, assay, preferred)
  notes <- S4Vectors::metadata(x)
  marked <- identical(notes[["crf_scale"]], "log") || !is.null(notes[["log1p"]])
  columns <- lapply(SummarizedExperiment::colData(x), S4Vectors::decode)
  logged <- assay == "logcounts" || (assay == "X" && marked)
  new_course(assays[[match(assay, known)]], columns, logged, notes[["time_unit"]], assay)
}

choose_assay <- function(known, assay, preferred) {
  assay <- assay %||% known[c(stats::na.omit(match(preferred, known)), 1)[1]]
  if (is.numeric(assay)) {
    assay <- known[assay]
  }
  if (length(assay) != 1 || !assay %in% known) {
    fail("x has no such assay. Choose one of: ", toString(known), ".")
  }
  assay
}

new_course <- function(values, samples = list(), logged = FALSE, time_unit = NULL, assay = NULL) {
  values <- as_values(values)
  samples <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(samples))
  if (any(lengths(samples) != ncol(values))) {
    fail("x has ", ncol(values), " samples, but its sample table has ", max(lengths(samples)), ".")
  }
  samples <- list2DF(samples, ncol(values))
  rownames(samples) <- make.unique(as.character(colnames(values) %||% seq_len(ncol(values))))
  course <- list(
    values = values, samples = samples, logged = logged, time_unit = time_unit, assay = assay
  )
  structure(course, class = "crf_course")
}

as_values <- function(values) {
  if (inherits(values, "sparseMatrix")) {
    return(values)
  }
  if (length(dim(values)) != 2) {
    fail(
      "x must be a matrix, data frame, SummarizedExperiment or ExpressionSet of genes x samples, ",
      "not an object of class ", class(values)[1], "."
    )
  }
  values <- as.matrix(values)
  if (!is.numeric(values)) {
    fail("The values must be numbers, not ", typeof(values), ". Put gene names in the row names.")
  }
  values
}

gene_columns <- function(x) {
  if (is_summarized(x)) {
    SummarizedExperiment::rowData(x)
  } else if (is_expression_set(x)) {
    Biobase::fData(x)
  } else if (inherits(x, "crf_course")) {
    x$genes
  }
}

container_notes <- function(x) {
  if (is_summarized(x)) S4Vectors::metadata(x) else Biobase::notes(x)
}

# Sets columns of the genes and samples, and notes. NULL removes one.
annotate <- function(x, genes = list(), samples = list(), notes = list()) {
  genes <- with_entries(gene_columns(x), genes)
  notes <- with_entries(container_notes(x), notes)
  if (is_summarized(x)) {
    SummarizedExperiment::rowData(x) <- genes
    S4Vectors::metadata(x) <- notes
  } else {
    Biobase::fData(x) <- genes
    Biobase::notes(x) <- notes
  }
  with_entries(x, samples)
}

with_entries <- function(target, entries) {
  for (name in names(entries)) {
    target[[name]] <- entries[[name]]
  }
  target
}
