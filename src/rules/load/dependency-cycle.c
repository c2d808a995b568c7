/* Libraries that need each other. */
#include "base/text.h"
#include "model/rule.h"

enum { WORDS_LIMIT = 600 };

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct strings *cycle = &inquiry->process->loading.cycle;
    struct strings names = {0};
    if (!cycle->count)
        return false;
    vec_each (path, cycle)
        vec_add(arena, &names, path_base(*path));
    finding->severity = SEVERITY_NOTE;
    finding->subject = cycle->at[0];
    finding_summary(arena, finding, "%s is part of a dependency cycle", path_base(cycle->at[0]));
    finding_evidence(arena, finding, "The cycle: %s",
                     text_shorten(arena, strings_join(arena, &names, " -> "), WORDS_LIMIT));
    finding_evidence(
        arena, finding,
        "The loader accepts this, but the order of their constructors is then undefined.");
    finding_fix(arena, finding, "move what these libraries share into one that needs none of them");
    return true;
}

const struct rule rule_dependency_cycle = {
    .id = "dependency-cycle",
    .rank = RANK_LOAD,
    .summary = "libraries need each other",
    .explanation =
        "The loader runs a library's constructors after those of the libraries that it needs. In a "
        "cycle no such order "
        "exists, and the one chosen differs between releases of glibc.\n"
        "This is only a note. A healthy run is checked for it only under -v, --tree or --json.",
    .warn = warn,
};
