#!/bin/sh
# Usage: install-rpy2.sh PYTHON. Installs the rpy2 that suits the R on the PATH, if there is one.
set -eu
command -v Rscript >/dev/null || exit 0
wanted=$(Rscript -e 'cat(if (getRversion() < "4.5") "rpy2==3.5.17" else "rpy2")')
"$1" -m pip install --quiet "$wanted" ||
    echo "$wanted did not build, so the tests that call R from Python will be skipped." >&2
