#!/bin/sh
# Usage: make-venv.sh FOLDER. Takes $PYTHON, or else the first Python 3.11 or later that can.
set -eu
folder=$1
"$folder/bin/python" -m pip --version >/dev/null 2>&1 && exit

for python in ${PYTHON:-python3 python python3.14 python3.13 python3.12 python3.11}; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
    "$python" -m venv "$folder" >/dev/null 2>&1 && exit
    # Debian ships venv without the part that adds pip.
    "$python" -m venv --without-pip "$folder" &&
        "$python" -m pip --python "$folder/bin/python" install --quiet pip && exit
done

echo "Found no Python 3.11 or later that can make a virtual environment." >&2
echo "Install one (on Debian or Ubuntu: apt install python3-venv), or name it: make PYTHON=PATH" >&2
exit 1
