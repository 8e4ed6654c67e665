#!/bin/sh
# Usage: with-env.sh ENVIRONMENT COMMAND... Runs it with that Python, and its R if it has one.
set -eu
environment=$(cd "$1" && pwd)
shift
if [ -x "$environment/bin/R" ]; then
    # Packages built for another R must stay out of sight.
    unset R_HOME R_LIBS_SITE
    export R_LIBS_USER="$environment/r-library"
fi
mkdir -p "$environment/r-library"
export PATH="$environment/bin:$PATH"
export RETICULATE_PYTHON="$environment/bin/python"
export R_LIBS="$environment/r-library"
exec "$@"
