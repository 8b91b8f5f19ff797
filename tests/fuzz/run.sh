#!/bin/sh
# run.sh BUILD TARGET FLAG...: runs one fuzzer, and prints its last figures, or else its finding.
set -eu
build=$1 target=$2
shift 2

# A run of a fixed length starts from the seeds alone, so that earlier runs cannot change it.
corpus=$build/corpus/$target
case $1 in -runs=*) corpus=$corpus-fixed && rm -rf "$corpus" ;; esac
mkdir -p "$corpus" "$build/findings"

log=$build/$target.log
if ! UBSAN_OPTIONS=print_stacktrace=1 "$build/tests/fuzz/fuzz_$target" -max_len=8192 -timeout=25 -reload=0 \
    -dict="$build/seeds/$target.dict" -artifact_prefix="$build/findings/$target-" "$@" \
    "$corpus" "$build/seeds/$target" >"$log" 2>&1; then
    grep -av '^#[0-9]' "$log" | tail -n 80 >&2
    exit 1
fi
printf '  %-8s %s\n' "$target" "$(grep -a '^#[0-9]*.DONE' "$log")"
