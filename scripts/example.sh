#!/usr/bin/env bash
# Installs the core into .venv and analyses the example reviews. Arguments go to `aspectra analyze`.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -x .venv/bin/python ] || "${PYTHON:-python$(cat .python-version)}" -m venv .venv
[ -x .venv/bin/aspectra ] || .venv/bin/pip install --quiet --editable .
.venv/bin/aspectra analyze examples/reviews.csv "$@"
