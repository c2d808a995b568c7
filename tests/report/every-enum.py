"""every-enum.py CUDIAG SCHEMA REPORT CHECK: runs a check_* function on each place that the schema has.
REPORT has every name. Prints what fails."""
import copy
import json
import subprocess
import sys

LATER = "from-a-later-release"
cudiag, schema_path, report_path, check = sys.argv[1:]
definitions = json.load(open(schema_path))["$defs"]
faults = []


def places(node, path=()):
    """Each (path, schema) at and below the node. A list stands for its first item."""
    node = definitions[node["$ref"].split("/")[-1]] if "$ref" in node else node
    yield path, node
    if "items" in node:
        yield from places(node["items"], path + (0,))
    for name, inner in node.get("properties", {}).items():
        yield from places(inner, path + (name,))


def one_run():
    report = json.load(open(report_path))
    for name in "groups", "differences", "good_run":
        del report[name]
    process = report["processes"][0]
    del process["outcome"]["stage_assumed"]
    report.update(schema=1, mode="run", verdict_process=0, pid=process["pid"])
    report["verdict"]["severity"] = "error"
    return report


def save(name, path=(), value=None):
    report = inner = copy.deepcopy(base)
    for step in path[:-1]:
        inner = inner[step]
    if path:
        inner[path[-1]] = value
    with open(name, "w") as file:
        file.write(json.dumps(report))
    return report


def run(*words):
    """The status, the text and the JSON."""
    more = [] if "--compare" in words else ["--tree", "--constructors"]
    done = subprocess.run([cudiag, "-v", *more, "-o", "text", "--json=-", *words], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        return done.returncode, done.stderr, {}
    return done.returncode, open("text").read(), json.loads(done.stdout)


def dotted(path):
    return ".".join(map(str, path))


def expect(holds, path, what):
    if not holds:
        faults.append(f"{dotted(path)}: {what}")


def check_opens():
    for path, _ in enums:
        later = save("later.json", path, LATER)
        _, text, again = run("--report", "later.json", "--timeline=timeline")
        expect(f'unknown to this release: "{LATER}" in {dotted(path)}\n' in text, path, text[:200])
        expect(again == later, path, "is not written again as it was")
        expect(run("--report", "later.json", "--redact")[2], path, "cannot be redacted")


def check_claims_nothing():
    """Where the text depends on the value, an unknown one reads like none that is known."""
    def text_for(path, value):
        save("one.json", path, value)
        lines = run("--report", "one.json")[1].splitlines()
        return "\n".join(line for line in lines if "unknown to this release" not in line)

    shown = 0
    for path, values in enums:
        # The mode says what it means that a process was not seen to end.
        base["processes"][0]["outcome"]["ending"] = "unseen" if path == ("mode",) else "exit"
        texts = {value: text_for(path, value) for value in values if value != "unknown"}
        if len(set(texts.values())) > 1:
            shown += 1
            later = text_for(path, LATER)
            alike = [value for value, text in texts.items() if text == later]
            expect(not alike, path, f"reads like {alike}")
    expect(shown > 15, (), f"only {shown} enums show in the text")


def check_merges_and_compares():
    base["rank"]["number"] += 1
    save("other.json")
    base["rank"]["number"] -= 1
    for path, _ in enums:
        later = save("later.json", path, LATER)
        _, text, merged = run("--report", "later.json", "other.json")
        expect([group["count"] for group in merged.get("groups", [])] == [2], path, text[:200])
        expect(merged.get("verdict") == later["verdict"], path, "the merge changes the verdict")
        for pair in ("later.json", "other.json"), ("other.json", "later.json"):
            status, text, _ = run("--compare", *pair)
            expect(status == 0 and "no difference" in text and "the same cause" in text, path, text[:200])


def check_wrong_type_is_damage():
    for path, _ in enums:
        for value in 7, None, [LATER]:
            save("wrong.json", path, value)
            status, text, _ = run("--report", "wrong.json")
            expect(status == 125 and f'damaged: "{path[-1]}" has a wrong value' in text, path, text[:200])


def check_names():
    save("plain.json")
    plain = run("--report", "plain.json")[1]
    objects = [path for path, node in everywhere if "properties" in node and (not path or path[0] in base)]
    expect(len(objects) > 60, (), f"only {len(objects)} objects")
    for path in objects:
        later = save("later.json", path + ("later.name",), {"list": [1, None, "two"]})
        _, text, again = run("--report", "later.json")
        expect(text == plain and again == later, path, "a new name changes the text, or is lost")


base = one_run()
everywhere = list(places(definitions["report"]))
enums = [(path, node["enum"]) for path, node in everywhere if "enum" in node]
expect(len(enums) >= open(schema_path).read().count('"enum"') > 25, (), f"only {len(enums)} enums")
globals()["check_" + check]()
sys.exit("\n".join(faults) or None)
