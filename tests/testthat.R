library(testthat)
library(crfanndata)

test_check("crfanndata")
