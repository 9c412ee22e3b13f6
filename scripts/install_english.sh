#!/usr/bin/env bash
# Install en_core_web_sm for the Python named in $1: from spaCy or, failing that, from conda-forge.
set -u
python=$1
"$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("en_core_web_sm"))' && exit
"$python" -m spacy download en_core_web_sm 2>/dev/null && exit

if command -v micromamba >/dev/null; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  micromamba create -q -y -p "$scratch/env" -c conda-forge --no-deps spacy-model-en_core_web_sm &&
    find "$scratch/env" -name 'en_core_web_sm*' -prune -exec cp -rL {} "$packages" \; && exit
fi
echo "Error: could not install en_core_web_sm, which the tests need." >&2
exit 1
