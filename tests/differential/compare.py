#!/usr/bin/python3
"""Runs real test suites alone and under cudiag, and compares status and output. Prints TAP.

The suites have races of their own. So a pair of runs that differs is repeated, and a line counts
only if one side gave it every time and the other never. The rest is shown as unsteady.
"""
import argparse
import fnmatch
import functools
import operator
import os
import pathlib
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

sys.dont_write_bytecode = True
import suites  # noqa: E402

HERE = pathlib.Path(__file__).resolve().parent
ROUNDS = 3
SHOWN_LINES = 30


def only_in(these, those):
    always = functools.reduce(operator.and_, (run.lines for run in these))
    ever = functools.reduce(operator.or_, (run.lines for run in those))
    return sorted(always - ever)


def differences(alone, watched):
    return [f"alone only:  {line}" for line in only_in(alone, watched)] + [
        f"cudiag only: {line}" for line in only_in(watched, alone)
    ]


def comment(lines):
    for line in lines[:SHOWN_LINES]:
        print("#   " + line)
    if len(lines) > SHOWN_LINES:
        print(f"#   and {len(lines) - SHOWN_LINES} more")


def compare(number, suite, cudiag):
    """Prints the suite's result, and returns whether it passed."""
    alone, watched = [], []
    for _ in range(ROUNDS):
        with ThreadPoolExecutor() as pool:  # the long suites mostly sleep
            pair = list(pool.map(suite.run, [None, cudiag]))
        alone.append(pair[0])
        watched.append(pair[1])
        lasting = differences(alone, watched)
        if not lasting:
            break
    skip = "" if lasting or any(run.worked for run in alone) else " # SKIP it does not work alone"
    print(f"{'not ok' if lasting else 'ok'} {number} {suite.name}{skip}")
    print(f"# {alone[0].seconds:.1f} s alone, {watched[0].seconds:.1f} s under cudiag")
    first = differences(alone[:1], watched[:1])
    comment(lasting + [f"unsteady, {line}" for line in first if line not in lasting])
    return not lasting


def main():
    # A shell's & and nohup leave these ignored, which fails some tests on both sides.
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    build = pathlib.Path(os.environ.get("CUDIAG_BUILD", HERE.parent.parent / "build"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the part that CI runs")
    parser.add_argument("--cudiag", type=pathlib.Path, default=build / "cudiag")
    parser.add_argument("names", nargs="*", default=["*"], help="globs, such as 'stress-ng:sig*'")
    options = parser.parse_args()
    chosen = [
        suite
        for suite in suites.load(HERE / "suites.txt", options.quick)
        if any(fnmatch.fnmatchcase(suite.name, name) for name in options.names)
    ]
    if not chosen:
        parser.error("no suite has such a name")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"1..{len(chosen)}")
    passed = True
    for number, suite in enumerate(chosen, 1):
        if suite.missing():
            print(f"ok {number} {suite.name} # SKIP needs {suite.missing()}")
        else:
            passed &= compare(number, suite, options.cudiag.resolve())
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
