#!/bin/sh
# lintr on all R code. Run it through with-env.sh.
set -eu
# lintr looks up the package's functions in its installed copy.
R CMD INSTALL --library="$R_LIBS" .
Rscript -e '
  lints <- c(lintr::lint_package(), lintr::lint_dir("crf_anndata"), lintr::lint_dir("scripts"))
  for (lint in lints) print(lint)
  quit(status = length(lints) > 0)'
