# shellcheck shell=bash
# What the tests of --link-modes share.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
unset CC CXX NVCC

# expect_row MODE FILTER [JQ_OPTION...]
expect_row() { expect_json "first(.link_modes[] | select(.mode == \"$1\")) | $2" "${@:3}"; }

# expect_finding ID [TEXT]
expect_finding() {
    # shellcheck disable=SC2016 # for jq
    expect_json 'any(.findings[]; .id == $id and ([.summary, .evidence[]] | any(contains($text))))' \
        --arg id "$1" --arg text "${2-}"
}

expect_no_finding() {
    "$cudiag" --explain="$1" >/dev/null
    expect_json "all(.findings[]; .id != \"$1\")"
}

expect_empty() { expect_equal "$(find "$1")" "$1"; }

# shell_program PATH: makes a program of the shell commands on standard input.
shell_program() {
    mkdir -p "$(dirname "$1")"
    { echo '#!/bin/bash' && cat; } >"$1"
    chmod +x "$1"
}

# A driver that computes on the CPU. It serves the driver API, but not cudart.
fake_driver() {
    mkdir driver
    gcc -D_GNU_SOURCE -O2 -shared -fPIC -Wl,-soname,libcuda.so.1 "$tests/fixtures/fake-libcuda.c" \
        -lm -o driver/libcuda.so.1
    ln -s libcuda.so.1 driver/libcuda.so
    export LD_LIBRARY_PATH=$PWD/driver LIBRARY_PATH=$PWD/driver
}
