#!/bin/sh
# Usage: demo.sh GLISK REQUEST.json OUT.png
# Starts the daemon on a free port, posts the request, saves the picture, prints each pass's time, and stops.
set -eu
glisk=$1 request=$2 picture=$3

# This daemon lives for one request on loopback, so a token that is set for another is not for it.
unset GLISK_TOKEN GLISK_TOKEN_FILE

scratch=$(mktemp -d)
: >"$scratch/log"
"$glisk" serve --host 127.0.0.1 --port 0 --library "$(dirname "$request")" 2>"$scratch/log" &
daemon=$!
trap 'kill "$daemon" 2>/dev/null && wait "$daemon"; rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

until grep -q 'is ready' "$scratch/log"; do
    if ! kill -0 "$daemon" 2>/dev/null; then
        cat "$scratch/log" >&2
        exit 1
    fi
    sleep 0.1
done
cat "$scratch/log"
url=$(sed -n 's/.*listening on //p' "$scratch/log")

echo "curl -d @$request $url/v1/render -o $picture"
if ! curl -sS --fail-with-body --noproxy '*' -d "@$request" "$url/v1/render" -D "$scratch/headers" -o "$scratch/reply"; then
    cat "$scratch/reply" >&2
    exit 1
fi
mv "$scratch/reply" "$picture"

sed -n 's/^Server-Timing: //p' "$scratch/headers" | tr -d ' \r' | tr ',' '\n' | LC_ALL=C awk -F ';dur=' '
    BEGIN { printf "\n%-14s %10s\n", "pass", "ms" }
    { printf "%-14s %10.1f\n", $1, $2; total += $2 }
    END { printf "%-14s %10.1f\n\n", "total", total }'
echo "Saved $picture"
