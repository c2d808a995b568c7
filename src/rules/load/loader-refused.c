/* The loader will not take an object, for a reason that has no rule of its own. */
#include "base/text.h"
#include "rules/load/advice.h"
#include "rules/load/obstacle.h"

static void describe_relocations(struct context *it)
{
    const char *path = brief(it, it->obstacle->file.path);
    set_summary(it, "%s has packed relocations (DT_RELR) that this loader cannot use", path);
    obstacle_describe_chain(it);
    obstacle_describe_winner(it);
    add_evidence(it, "It lacks the version GLIBC_ABI_DT_RELR that goes with them. glibc 2.36 and "
                     "later refuse that; an earlier one leaves its pointers unset.");
    obstacle_describe_copies(it);
    obstacle_advise_copy(it);
    add_fix(it, "link %s again without -Wl,--pack-dyn-relocs=relr", path_base(path));
    add_to_key(it, "DT_RELR");
}

static void describe_refusal(struct context *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *path = obstacle->file.path ? obstacle->file.path : obstacle->attempt.request;
    set_summary(it, "the loader refused %s", brief(it, path ? path : it->process->path));
    obstacle_describe_chain(it);
    obstacle_describe_winner(it);
    add_evidence(it, "cudiag found no fault in the files, and knows only the loader's message.");
    add_fix(it, "act on that message; LD_DEBUG=files before the command shows the loader's steps");
}

static bool check(struct context *it)
{
    if (obstacle_match(it, OBSTACLE_RELOCATIONS))
        describe_relocations(it);
    else if (obstacle_match(it, OBSTACLE_REFUSAL))
        describe_refusal(it);
    return it->obstacle != NULL;
}

const struct rule rule_loader_refused = {
    .id = "loader-refused",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_LOAD,
    .actor = ACTOR_DEVELOPER,
    .facts = "library needed_by path variable",
    .summary = "the loader refused a file, for another reason",
    .explanation =
        "The dynamic loader refused a program or library, at start-up or in dlopen, for a reason "
        "that no other finding covers. The report quotes its message, and names the file.\n"
        "One such reason is also predicted: packed relocations (DT_RELR) without the version "
        "GLIBC_ABI_DT_RELR. lld's --pack-dyn-relocs=relr makes such files. Link without it, or "
        "with -z pack-relative-relocs, which adds the version and needs glibc 2.36.",
};
