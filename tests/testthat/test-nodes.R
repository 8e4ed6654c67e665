through_python <- function(value) {
  nodes <- reticulate::import("crf_anndata._r.nodes", convert = FALSE)
  from_node(reticulate::py_to_r(nodes$to_node(nodes$from_node(to_node(value)))))
}

test_that("values come back from Python as they left", {
  values <- list(
    NULL, 1.5, 3L, TRUE, "caf\u00e9", c(1, NA, Inf), c("NA", NA, "", "\u03b1\n'"), array(7),
    matrix(1:6, 2), matrix(numeric(), 3, 0), factor(c("b", NA, "a"), c("b", "a"), ordered = TRUE),
    structure("3848716863207631337", dtype = "int64"),
    list(a = list(b = structure(c(0.5, 2), dtype = "float32"))),
    data.frame(x = c(1.5, NA), y = c(TRUE, FALSE), row.names = c("007", "NA"))
  )
  for (value in values) {
    expect_identical(through_python(value), value)
  }
})

test_that("NA among integers and flags stays missing", {
  expect_identical(through_python(matrix(c(1L, NA), 1)), matrix(c(1, NA), 1))
  expect_identical(is.na(through_python(c(TRUE, NA))), c(FALSE, TRUE))
})

test_that("text in another encoding arrives as the same text", {
  expect_identical(through_python(iconv("caf\u00e9", "UTF-8", "latin1")), "caf\u00e9")
})
