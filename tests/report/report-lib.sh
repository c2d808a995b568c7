# shellcheck shell=bash
# What the tests of the JSON tables share.
# shellcheck source=tests/job/jobs-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../job/jobs-lib.sh"

# shellcheck disable=SC2034 # for the tests
schema=$source_root/docs/report.schema.json

# round_trip FILE: prints the members that saving loses. FILE gets a report with every name in it.
round_trip() {
    compile types.so -g -shared -nostdlib -I"$source_root/src" <<<'#include "model/finding.h"
struct report report;
struct run_record record;'
    "$build_root/tests/report/round-trip" types.so "$1"
}
