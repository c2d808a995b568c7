/* The copy of a library that won lacks a version node that another object needs. */
#include <string.h>

#include "base/text.h"
#include "rules/load/obstacle.h"

enum { NAMES_SHOWN = 4 };

static void tell_gap(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct clue *newest = obstacle_clue(obstacle, CLUE_NEWEST_VERSION);
    struct strings users = {0};
    vec_each (clue, &obstacle->clues)
        if (clue->kind == CLUE_VERSION_USER)
            vec_add(it->arena, &users, clue->subject);
    if (newest)
        SAY(it, "The newest of its kind in that copy is %s.", tell_text(it, newest->subject));
    if (users.count)
        SAY(it, "The version is needed for: %s.", tell_list(it, &users, NAMES_SHOWN));
    if (obstacle->others.count)
        SAY(it, "Missing too: %s.", tell_list(it, &obstacle->others, NAMES_SHOWN));
}

static void advise(const struct telling *it, const char *needer, const char *library)
{
    const char *version = tell_text(it, it->obstacle->name);
    const struct clue *foreign = obstacle_clue(it->obstacle, CLUE_FOREIGN_SONAME);
    if (text_starts(version, "GLIBC_")) {
        SAY(it,
            "%s was built for a newer glibc than this one, and glibc cannot be swapped through "
            "LD_LIBRARY_PATH.",
            needer);
        ADVISE(it,
               "rebuild %s on this system or an older one, or run it in a container with a newer "
               "glibc",
               needer);
    } else if (foreign) {
        ADVISE(it, "remove the false %s, then install the real one or rebuild %s against %s",
               library, needer, tell_text(it, foreign->subject));
    } else if (text_starts(version, "GLIBCXX_") || text_starts(version, "CXXABI_")) {
        ADVISE(it, "load the compiler that built %s, or link it with -static-libstdc++", needer);
    } else {
        ADVISE(it, "install or load a %s that has %s, or rebuild %s against this one", library,
               version, needer);
    }
}

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *needer = path_base(obstacle_needer(obstacle));
    const char *library = path_base(tell_text(it, obstacle->file.path));
    HEADLINE(it, "%s needs version %s of %s, and the copy that won lacks it", needer,
             tell_text(it, obstacle->name), library);
    tell_chain(it);
    tell_winner(it);
    tell_gap(it);
    tell_copies(it);
    if (!tell_cure(it))
        advise(it, needer, library);
}

OBSTACLE_HOOKS(OBSTACLE_VERSION, tell)

static bool explain_for_any_node(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct other_node *node = &inquiry->evidence->other_node;
    if (!node->glibc_needed || strverscmp(node->glibc_needed, node->glibc) <= 0)
        return explain(inquiry, finding);
    const char *needer = path_base(node->glibc_needed_by);
    finding->subject = node->glibc_needed_by;
    finding_summary(arena, finding, "%s needs glibc %s, and %s has glibc %s", needer,
                    node->glibc_needed, node->name, node->glibc);
    finding_evidence(arena, finding,
                     "%s asks for version GLIBC_%s, and glibc cannot be swapped through "
                     "LD_LIBRARY_PATH.",
                     node->glibc_needed_by, node->glibc_needed);
    finding_evidence(arena, finding, "This is predicted from the files and the node's report.");
    finding_fix(arena, finding,
                "rebuild %s on %s or an older system, or run it in a container with a newer glibc",
                needer, node->name);
    return true;
}

const struct rule rule_missing_version = {
    .id = "missing-version",
    .rank = RANK_LOAD,
    .summary = "the copy of a library that won lacks a symbol version",
    .explanation = "The linker records the version nodes, such as GLIBCXX_3.4.29, that an object "
                   "uses from each library. The "
                   "loader takes the first file with the library's name, and only then checks "
                   "them. An old copy early in the "
                   "search therefore hides a good one.\n"
                   "cudiag names the copy that won, the variable, script, module or environment "
                   "that put it first, and a "
                   "copy that would do. A missing GLIBC_ version means that the object was built "
                   "on a newer system: rebuild "
                   "it, or use a container.",
    .explain = explain_for_any_node,
    .warn = warn,
};
