# shellcheck shell=bash
# What the tests of loading share.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
unset LD_LIBRARY_PATH LD_PRELOAD LD_BIND_NOW

# part FOLDER [FUNCTION]: a libpart.so.1 there that defines the function.
part() {
    mkdir -p "$1"
    echo "int ${2-part_run}(void) { return 0; }" >part.c
    gcc -fPIC -shared -Wl,-soname,libpart.so.1 part.c -o "$1/libpart.so.1"
}

# app FOLDER [FLAG...]: a program that needs that library, and counts its runs in the file `runs`.
app() {
    part "$1"
    compile app "$1/libpart.so.1" -Wl,-z,now "${@:2}" <<'END'
#include <stdio.h>
int part_run(void);
int main(void) { return fputs("run\n", fopen("runs", "a")) < 0 || part_run(); }
END
}

first_fix() { jq -r '.verdict.fix[0]' report.json; }
