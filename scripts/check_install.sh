#!/usr/bin/env bash
# Install the wheel outside the checkout, and check that it types text. $1 is a Python that has
# the dependencies.
set -euo pipefail
python=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# From a source distribution, so that no stale build folder can supply a missing file.
"$python" -m build --outdir "$scratch/dist" . >"$scratch/build.log" 2>&1 || { cat "$scratch/build.log"; exit 1; }
"$python" -m pip install --quiet --no-deps --target "$scratch/site" "$scratch"/dist/*.whl
cd "$scratch"
export PYTHONPATH=$scratch/site
"$python" -c 'import spacy_fnet, sys; sys.exit(not spacy_fnet.__file__.startswith(sys.argv[1]))' "$scratch"
echo "Senator Amy Klobuchar spoke in Duluth." | site/bin/spacy-fnet annotate | grep /person/politician
