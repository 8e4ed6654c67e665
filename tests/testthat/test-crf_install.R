test_that("the Python source comes with the package, at the same version", {
  source <- system.file("python", "crf_anndata", "__init__.py", package = "crfanndata")
  expect_match(readLines(source), getNamespaceVersion("crfanndata"), fixed = TRUE, all = FALSE)
})

test_that("an unfit Python is refused before anything is made", {
  withr::local_envvar(R_USER_DATA_DIR = withr::local_tempdir())
  expect_error(crf_install("no-such-python"), "not Python 3.11")
  expect_false(dir.exists(default_environment()))
})

test_that("a Python without the package gives the remedy", {
  blocker <- withr::local_tempdir()
  writeLines("raise ImportError('absent')", file.path(blocker, "crf_anndata.py"))
  withr::local_envvar(PYTHONPATH = blocker)
  said <- in_new_session(quote(try(crfanndata::crf_cluster(diag(12), 1:12))))
  expect_match(said, "crf_install()", fixed = TRUE, all = FALSE)
})
