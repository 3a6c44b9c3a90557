#!/usr/bin/env bash
# Installs the peers from conda-forge with micromamba, and prints where they are:
# openblas/ and mkl/ (Python), and r/ (R).
set -euo pipefail
PEERS=${PEERS:-$HOME/.cache/lsq-peers}
create() { [ -d "$PEERS/$1" ] || micromamba create -y -q -p "$PEERS/$1" -c conda-forge "${@:2}" >&2; }
create openblas python=3.12 numpy scipy statsmodels pandas mpmath threadpoolctl 'libblas=*=*openblas'
create mkl python=3.12 numpy scipy threadpoolctl 'libblas=*=*mkl'
create r r-base r-leaps r-sandwich r-lmtest r-car r-jsonlite r-data.table r-biglm r-mass
echo "$PEERS"
