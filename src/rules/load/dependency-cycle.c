/* Libraries that need each other. */
#include "base/text.h"
#include "rules/writers.h"

static bool check(struct context *it)
{
    const struct strings *cycle = &it->process->loading.cycle;
    struct strings names = {0};
    if (!cycle->count)
        return false;
    vec_each (path, cycle)
        vec_add(it->arena, &names, path_base(*path));
    it->finding.severity = SEVERITY_NOTE;
    it->finding.subject = cycle->at[0];
    set_summary(it, "%s is part of a dependency cycle", path_base(cycle->at[0]));
    add_evidence(it, "The cycle: %s", brief(it, strings_join(it->arena, &names, " -> ")));
    add_evidence(it,
                 "The loader accepts this, but the order of their constructors is then undefined.");
    add_fix(it, "move what these libraries share into one that needs none of them");
    return true;
}

const struct rule rule_dependency_cycle = {
    .id = "dependency-cycle",
    .check = check,
    .questions = ASK_WARNING,
    .precedence = PRECEDENCE_LOAD,
    .actor = ACTOR_DEVELOPER,
    .summary = "libraries need each other",
    .explanation =
        "The loader runs a library's constructors after those of the libraries that it needs. In a "
        "cycle no such order exists, and the one chosen differs between releases of glibc.\n"
        "This is only a note. A healthy run is checked for it only under -v, --tree or --json.",
};
