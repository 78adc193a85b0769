#!/usr/bin/env bash
# Installs everything into .venv, then runs the linters and the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -x .venv/bin/python ] || "${PYTHON:-python$(cat .python-version)}" -m venv .venv
export PATH="$PWD/.venv/bin:$PATH"
pip install --quiet --no-compile --editable ".[dev]"

# spaCy's pipelines are not on PyPI.
if ! pip show --quiet en_core_web_sm 2>/dev/null; then
  if command -v micromamba >/dev/null; then
    prefix=$(mktemp -d)/pipeline
    micromamba create --quiet --yes --no-deps --prefix "$prefix" -c conda-forge spacy-model-en_core_web_sm
    cp -r "$prefix"/en_core_web_sm* "$(python -c 'import site; print(site.getsitepackages()[0])')"
    rm -r "$prefix"
  else
    python -m spacy download en_core_web_sm
  fi
fi

if ! command -v chromedriver >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo "The browser tests need Chromium and chromedriver on PATH." >&2
    exit 1
  fi
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -qq
  $sudo apt-get install -y -qq chromium chromium-driver >/dev/null
fi

ruff check .
ruff format --check .
mypy
lint-imports

# The core alone may resolve to other versions than it does beside the extras.
core=$(mktemp -d)
trap 'rm -rf "$core"' EXIT
python -m venv --without-pip "$core"
pip --python "$core/bin/python" install --quiet --no-compile .
"$core/bin/aspectra" analyze examples/reviews.csv --quiet -o "$core/out.xlsx" --report "$core/out.html"

pytest "$@"
