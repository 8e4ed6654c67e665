state <- new.env()

fail <- function(...) {
  stop(..., call. = FALSE)
}

# Base R has this only from 4.4.
`%||%` <- function(value, fallback) {
  if (is.null(value)) fallback else value
}

need <- function(package, installer = "BiocManager::install") {
  if (!requireNamespace(package, quietly = TRUE)) {
    fail("The package ", package, " is missing. Run: ", installer, '("', package, '")')
  }
}

# Runs an action of crf_anndata/_from_r.py, and raises its warnings and error as R's own.
call_python <- function(action, ...) {
  arguments <- to_node(list(...))
  reply <- from_node(python_entry()(action, arguments))
  for (text in reply$warnings) {
    warning(text, call. = FALSE)
  }
  if (!is.null(reply$refusal)) {
    stop(errorCondition(reply$refusal, class = "crf_input_error"))
  }
  if (!is.null(reply$error)) {
    fail(reply$error)
  }
  reply$value
}

python_entry <- function() {
  if (is.null(state$entry)) {
    state$entry <- import_module()$call
  }
  state$entry
}

import_module <- function() {
  installed <- environment_python(default_environment())
  chosen <- nzchar(Sys.getenv("RETICULATE_PYTHON")) || reticulate::py_available()
  if (!chosen && !is.na(installed)) {
    reticulate::use_python(installed, required = TRUE)
  }
  remedy <- paste(
    "Run crfanndata::crf_install() and restart R, or set RETICULATE_PYTHON to a Python that has",
    "it before Python first starts."
  )
  module <- tryCatch(reticulate::import("crf_anndata._from_r"), error = function(error) {
    fail("Cannot load the Python package crf_anndata. ", remedy, "\n", conditionMessage(error))
  })
  wanted <- getNamespaceVersion("crfanndata")
  if (module$VERSION != wanted) {
    fail("This package needs crf_anndata ", wanted, ", not ", module$VERSION, ". ", remedy)
  }
  module
}

draw_seed <- function(seed) {
  seed %||% sample.int(.Machine$integer.max, 1)
}
