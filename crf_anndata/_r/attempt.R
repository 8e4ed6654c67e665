# The value and the error of a call, so that rpy2 does not also print the error.
attempt <- function(action, ...) {
  tryCatch(list(action(...), NULL), error = function(error) list(NULL, conditionMessage(error)))
}
