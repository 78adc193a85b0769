#!/usr/bin/env bash
# Remakes docs/report.png, the top of the example's report. Needs aspectra and Chromium on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
aspectra analyze examples/reviews.csv --by branch --quiet --report "$work/report.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --hide-scrollbars --log-level=3)
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox) # as root it starts no other way
"${CHROMIUM:-chromium}" "${flags[@]}" --user-data-dir="$work/profile" --window-size=1140,1240 \
  --screenshot="$work/report.png" "file://$work/report.html"

if [ "$(wc -c <"$work/report.png")" -ge 300000 ]; then
  echo "The screenshot is over 300 KB. Make the window smaller." >&2
  exit 1
fi
mv "$work/report.png" docs/report.png
