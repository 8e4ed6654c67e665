# From `time` and `condition`, however they were given, to columns of the sample table.

is_name <- function(value) {
  is.character(value) && length(value) == 1 && !is.na(value)
}

# A course, with `time_key`, `condition_key` and the columns that were `added` for them.
read_course <- function(x, time, condition, assay, key) {
  if (is.data.frame(x) && !(all(vapply(x, is.numeric, TRUE)) && length(time) == ncol(x))) {
    x <- read_frame(x, time, if (is_name(condition)) condition)
    time <- NULL
    if (is_name(condition)) condition <- NULL
  }
  course <- unpack(x, assay)
  course$genes <- if (inherits(x, "crf_course")) x$genes
  time <- time %||% time_column(course, key, required = is_bioconductor(x))
  if (is.null(time)) {
    named <- design_in_names(course)
    time <- named$samples$time
    course$time_unit <- named$time_unit
    condition <- condition %||% named$samples$condition
    course$samples$replicate <- course$samples[["replicate"]] %||% named$samples[["replicate"]]
  }
  course <- with_factor(course, "time", time, key)
  if (is.null(condition) || isFALSE(condition)) {
    course$condition_key <- condition
    return(course)
  }
  with_factor(course, "condition", condition, key)
}

# Where samples are described, their names are not read instead: "sample2" may be no time.
time_column <- function(course, key, required) {
  columns <- names(course$samples)
  usual <- c("time", paste0(key, "_time"), columns[tolower(columns) == "time"])
  found <- intersect(usual, columns)
  if (length(found)) {
    return(found[1])
  }
  if (required && length(columns)) {
    fail("Name the column of times with time = ...: the samples have ", toString(columns), ".")
  }
}

with_factor <- function(course, role, given, key) {
  name <- given
  if (!is_name(given)) {
    name <- paste0(key, "_", role)
    column <- one_each(given, colnames(course$values), role, ncol(course$values))
    course$samples[[name]] <- column
    course$added <- c(course$added, stats::setNames(list(column), name))
  } else if (!name %in% names(course$samples)) {
    fail(
      role, ' = "', name, '" is not a column of the sample table (',
      toString(names(course$samples)), "). Name one, or give a value for each column of x."
    )
  }
  course[[paste0(role, "_key")]] <- name
  course
}

# A vector with a value for each row or column. It is matched by name if it has those names.
one_each <- function(given, names, role, count = length(names)) {
  if (inherits(given, "POSIXlt")) given <- as.POSIXct(given)
  if (!is.atomic(given) || length(given) != count) {
    fail(
      role, " must be a vector of ", count, " values, not a ", class(given)[1], " of length ",
      length(given), ". The rows of x must be genes."
    )
  }
  if (!is.null(names) && !anyDuplicated(names) && setequal(names(given), names)) {
    given <- given[names]
  }
  dim(given) <- NULL
  unname(given)
}

design_in_names <- function(course) {
  names <- colnames(course$values)
  remedy <- "Give time: a value for each column of x, or the name of a column of its sample table."
  if (is.null(names)) {
    fail("The samples have no times. ", remedy)
  }
  header <- matrix(sqrt(seq_len(3 * length(names))), 3, dimnames = list(c("a", "b", "c"), names))
  named <- tryCatch(read_frame(as.data.frame(header)), error = function(error) {
    if (!inherits(error, "crf_input_error")) stop(error)
  })
  if (!identical(colnames(named$values), names)) {
    fail("Cannot read times from the names ", toString(utils::head(names, 3)), ". ", remedy)
  }
  named
}

# A factor with a class for each gene, from a vector or from the column that it names.
read_classes <- function(given, role, x, course) {
  columns <- course$genes %||% gene_columns(x)
  if (is_name(given) && !given %in% names(columns)) {
    fail(role, ' = "', given, '" is not a column of the genes (', toString(names(columns)), ").")
  }
  given <- if (is_name(given)) columns[[given]] else given
  as.factor(one_each(given, rownames(course$values), role, nrow(course$values)))
}

read_mask <- function(mask, x, course) {
  genes <- rownames(course$values)
  columns <- course$genes %||% gene_columns(x)
  if (is_name(mask) && mask %in% names(columns)) {
    mask <- columns[[mask]]
  } else if (is.character(mask)) {
    if (!all(mask %in% genes)) {
      fail("mask names '", setdiff(mask, genes)[1], "', which is neither a gene nor a column of x.")
    }
    mask <- genes %in% mask
  }
  if (!is.null(mask) && (!is.logical(mask) || anyNA(mask))) {
    fail("mask must be gene names, or TRUE or FALSE for each gene with no NA: try mask %in% TRUE.")
  }
  if (!is.null(mask)) array(one_each(mask, genes, "mask", nrow(course$values)))
}

for_python <- function(course) {
  list(
    values = course$values, samples = course$samples, logged = course$logged,
    time_unit = course$time_unit
  )
}
