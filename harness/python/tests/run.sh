#!/bin/sh
# Installs the package from this checkout into a temporary folder and tests it there.
set -eu

if [ $# -lt 2 ]; then
    echo "Usage: run.sh PYTHON KNAPBENCH [PYTEST_ARGUMENT...]" >&2
    echo "PYTHON has PyTorch (see setup.sh) and is left as it is; KNAPBENCH is the program." >&2
    exit 2
fi
python=$1
KNAPBENCH=$(realpath -e "$2")
shift 2
tests=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

export PIP_ROOT_USER_ACTION=ignore
"$python" -m pip install --quiet --target "$scratch/packages" "$tests/../../.." pytest pytest-xdist
cp "$tests/../../tests/no_skips.py" "$scratch/packages"
export KNAPBENCH PYTHONPATH="$scratch/packages:$tests/../../pytorch${PYTHONPATH:+:$PYTHONPATH}"
export TORCHINDUCTOR_CACHE_DIR="$scratch/cache"
OMP_NUM_THREADS=1 "$python" -m pytest -q -p no:cacheprovider -p no_skips -n logical --maxprocesses 4 \
    --dist worksteal --basetemp "$scratch/tmp" -m "not slow" "$tests" "$@"
