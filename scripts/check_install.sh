#!/usr/bin/env bash
# Installs Delphi from a wheel and from git, and makes a note with each from another folder.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$project/.venv/bin/python" -m build --outdir "$scratch/dist" "$project" >/dev/null
"$project/.venv/bin/python" -m venv "$scratch/venv"
cd "$scratch"
for package in "$scratch"/dist/*.whl "git+file://$project"; do
  venv/bin/pip install --quiet --no-compile --disable-pip-version-check "$package"
  venv/bin/delphi note NVDA --out out
  venv/bin/python -m delphi verify out/NVDA.json
  test -s out/NVDA.html
  rm -r out
  venv/bin/pip uninstall --quiet --yes delphi-desk
done
