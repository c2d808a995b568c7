"""Runs one suite once, and reduces what it did to lines that another run should give too."""
import collections
import functools
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import time
from xml.etree import ElementTree

Run = collections.namedtuple("Run", "lines worked seconds")

# An ordinary user in namespaces and a session of its own: no signal gets out, and nothing outlives
# the run. The last shell is the init process, so that neither cudiag nor the suite is. Tests name
# shared memory after their pid, which is the same in every run.
ISOLATED = [
    *("unshare", "--map-root-user", "--mount", "sh", "-c"),
    *('ulimit -S -c 0 && mount -t tmpfs none /dev/shm && exec "$@"', "setup"),
    *("unshare", "--map-user=1000", "--map-group=1000", "--ipc", "--pid", "--mount-proc"),
    *("--kill-child", "setsid", "sh", "-c", '"$@"; exit $?', "init"),
]
VARYING = re.compile(r"0x[0-9a-f]+|\d+ min( \d+ sec)?|\d+(\.\d+)?( ms| sec)?")


@functools.cache
def can_isolate():
    command = [*ISOLATED, "true"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


class Suite:
    """A kind of suite gives `needs`, `deadline_s`, `command`, `is_noise` and `results`."""

    def __init__(self, name, arguments):
        self.name, self.arguments = name, arguments
        self.subject = name.partition(":")[2].partition("/")[0]

    def missing(self):
        if not os.path.exists(self.needs):
            return self.needs
        return None if can_isolate() else "user and pid namespaces"

    def execute(self, command, folder):
        (folder / "work").mkdir()
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TMPDIR": str(folder / "work")}
        with open(folder / "out", "wb") as out, open(folder / "err", "wb") as err:
            try:
                return subprocess.run(
                    ISOLATED + command,
                    cwd=folder / "work",
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    timeout=self.deadline_s,
                ).returncode
            except subprocess.TimeoutExpired:
                return "none, it hung"

    def output(self, folder):
        for stream in "out", "err":
            for line in (folder / stream).read_text(errors="replace").splitlines():
                if not self.is_noise(line):
                    yield f"std{stream}: " + VARYING.sub("N", line.replace(str(folder), ""))

    def run(self, cudiag):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = pathlib.Path(name)
            prefix = [cudiag, f"--output={folder}/report", "--"] if cudiag else []
            command = prefix + self.command(folder / "results")
            start = time.monotonic()
            status = self.execute(command, folder)
            seconds = time.monotonic() - start
            try:
                results = self.results(folder / "results")
            except (OSError, ElementTree.ParseError):
                results = []
            lines = collections.Counter([f"status: {status}", *self.output(folder), *results])
            return Run(lines, any(line.endswith(": passed") for line in results), seconds)


class Stressor(Suite):
    needs = "/usr/bin/stress-ng"
    deadline_s = 90
    tracers = {"ptrace", "vm-segv"}

    def program(self, folder):
        """cudiag leaves the children of a program that imports ptrace untraced, and the stressors
        are children. So they run from a copy that imports revoke, a stub in glibc, in its place."""
        if self.subject in self.tracers:
            return self.needs
        copy = folder / "stress-ng"
        original = pathlib.Path(self.needs).read_bytes()
        copy.write_bytes(original.replace(b"\0ptrace\0", b"\0revoke\0", 1))
        copy.chmod(0o755)
        return copy

    def command(self, results):
        operations, *options = self.arguments
        stressor = [f"--{self.subject}=1", f"--{self.subject}-ops={operations}", *options]
        common = ["--verify", "--seed=1", "--timeout=60", "--metrics-brief", f"--yaml={results}"]
        return [self.program(results.parent), *stressor, *common]

    def is_noise(self, line):
        return line.startswith("stress-ng: metrc:") or line.endswith(" dentries allocated")

    def results(self, path):
        """A stressor that stalls still succeeds, when its time is up."""
        done = sum(map(int, re.findall(r"bogo-ops: (\d+)", path.read_text())))
        return ["operations: " + ("passed" if done >= int(self.arguments[0]) else "too few")]


class PythonTests(Suite):
    needs = "/usr/lib/python3.11/test/test_subprocess.py"
    deadline_s = 900

    def command(self, results):
        regrtest = ["/usr/bin/python3.11", "-B", "-m", "test", f"--junit-xml={results}"]
        return [*regrtest, self.subject, *self.arguments]

    def is_noise(self, line):
        return "load avg:" in line

    def results(self, path):
        def ending(case):
            kinds = {part.tag for part in case} & {"error", "failure", "skipped"}
            return " ".join(sorted(kinds)) or "passed"

        cases = ElementTree.parse(path).iter("testcase")
        return [f"{case.get('name')}: {ending(case)}" for case in cases]


def load(table, quick):
    """A suite that has a row for each part takes that of the part which is asked for."""
    kinds = {"stress-ng": Stressor, "python": PythonTests}
    found = {}
    for row in table.read_text().replace("\\\n", " ").splitlines():
        if row and not row.startswith("#"):
            part, name, *arguments = row.split()
            if part == "quick" or not quick:
                found[name] = kinds[name.partition(":")[0]](name, arguments)
    return list(found.values())
