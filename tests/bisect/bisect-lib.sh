# shellcheck shell=bash
# What the tests of --bisect share.
# shellcheck disable=SC2016,SC2034 # $ is for jq, and the tests use the variables
# shellcheck source=tests/lib.sh
[[ ${cudiag-} ]] || . "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# program NAME [FLAG...] <BODY: a main that first adds a line to the file `runs`, whose length is then
# in `run`. has() reads environ itself, fail() gives up, and work() computes for ten minutes.
program() {
    {
        cat <<EOF
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
int has(const char *start)
{
    for (char **each = environ; *each; each++)
        if (!strncmp(*each, start, strlen(start)))
            return 1;
    return 0;
}
void fail(const char *why) { fprintf(stderr, "error: %s\n", why), exit(3); }
void work(void) { alarm(600); for (volatile long step = 0;; step++) {} }
double now(void) { struct timespec it; return clock_gettime(CLOCK_MONOTONIC, &it), it.tv_sec + it.tv_nsec / 1e9; }
void work_for(double seconds) { for (double end = now() + seconds; now() < end;) {} }
int main(int argc, char **argv)
{
    FILE *runs = fopen("$PWD/runs", "a");
    fputs("\n", runs);
    long run = ftell(runs);
    fclose(runs);
EOF
        cat
        echo '}'
    } | compile "$@"
}

# bare [NAME=value...] COMMAND...: with no other variables than these.
bare() { env -i HOME="$PWD/home" PATH=/usr/bin:/bin "$@"; }

# bisect [NAME=value...] [--OPTION...] COMMAND...: likewise, captured, with report.json.
bisect() {
    local settings=()
    while [[ $1 == [^-]*=* ]]; do
        settings+=("$1")
        shift
    done
    rm -f report.json runs
    capture bare "${settings[@]}" "$cudiag" --json=report.json --bisect "$@"
}

# filler COUNT: that many variables that nothing reads, in the array `filler`.
filler() { mapfile -t filler < <(seq -f 'SETTING_%g=on' "$1"); }

# expect_cause ID FIX: the first fix is this, and has been verified.
expect_cause() {
    expect_json '.verdict | .id == $id and .fix[0] == $fix and .fix_verified' --arg id "$1" --arg fix "$2"
    expect_json '.verdict == .findings[0] and .experiments[-1].result == "got-past"'
}

# expect_no_cause STATE [TEXT...]
expect_no_cause() {
    expect_json ".bisection.state == \"$1\" and .verdict.id != \"bad-environment\" and .verdict.fix_verified == null"
    expect_verdict "$(jq -r .verdict.id report.json)" "${@:2}"
}

expect_untested() { expect_json 'any(.bisection.untested[]; .name == $name and (.reason | contains($why)))' --arg name "$1" --arg why "$2"; }

# expect_fix_works [NAME=value...] -- COMMAND...: after the first fix has been pasted into a shell.
expect_fix_works() {
    local settings=()
    while [[ $1 != -- ]]; do
        settings+=("$1")
        shift
    done
    bare "${settings[@]}" bash -c "$(jq -r '.verdict.fix[0]' report.json)"'; exec "$@"' bash "${@:2}" ||
        fail "the fix does not work: $(cat err)"
}

# expect_runs MOST: every run is recorded, and there were no more than that.
expect_runs() {
    expect_json '.experiments | length <= $most' --argjson most "$1"
    expect_json '.experiments | length == $counted' --argjson counted "$(wc -l <runs)"
}
