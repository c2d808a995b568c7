/* The loader refused an object that asks for an executable stack. */
#include "base/text.h"
#include "rules/load/obstacle.h"
#include "rules/remedy.h"

enum { STRICT_RELEASE = 241 };

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_EXECUTABLE_STACK))
        return false;
    const struct obstacle *obstacle = it->obstacle;
    const struct clue *loader = obstacle_clue(obstacle, CLUE_LOADER);
    const char *path = brief(it, obstacle->file.path);
    set_summary(it, "%s asks for an executable stack, which was refused", path_base(path));
    obstacle_describe_chain(it);
    if (obstacle_clue(obstacle, CLUE_NO_STACK_NOTE))
        add_evidence(it, "%s has no PT_GNU_STACK header, which counts as asking for one.", path);
    else
        add_evidence(it,
                     "The PT_GNU_STACK header of %s is executable, often from assembly without a "
                     ".note.GNU-stack section.",
                     path);
    if (loader && loader->amount >= STRICT_RELEASE)
        add_evidence(it,
                     "This is glibc %s: from 2.41 on, dlopen does not make the stack executable.",
                     obstacle_release_words(it, loader->amount));
    else
        add_evidence(it, "glibc 2.41 and later refuse that in dlopen. An earlier one fails if a "
                         "security policy forbids it.");
    remedy_advise(it, &it->obstacle->changes);
    add_fix(it,
            "link %s again with -Wl,-z,noexecstack, unless it passes nested functions as arguments",
            path_base(path));
    add_fix(it, "or clear the flag in the file: patchelf --clear-execstack %s",
            quoted(it, obstacle->file.path));
    return true;
}

const struct rule rule_executable_stack = {
    .id = "executable-stack",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_LOAD,
    .actor = ACTOR_DEVELOPER,
    .facts = "library needed_by path variable",
    .summary = "a library asks for an executable stack, and the loader refuses",
    .explanation =
        "One assembly file without a .note.GNU-stack section marks a whole library as needing an "
        "executable stack. glibc used to grant that in dlopen. From 2.41 it fails instead, unless "
        "the stack was executable from the start.\n"
        "Most such libraries do not need it: link with -z noexecstack. Code that takes the address "
        "of a nested function does, and runs with GLIBC_TUNABLES=glibc.rtld.execstack=2.",
};
