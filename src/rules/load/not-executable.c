/* The kernel may not execute or map the file. */
#include "base/text.h"
#include "rules/load/advice.h"
#include "rules/load/obstacle.h"

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_PERMISSION))
        return false;
    const struct obstacle *obstacle = it->obstacle;
    const struct copy *file = &obstacle->file;
    const char *path = brief(it, file->path);
    set_summary(it, "%s %s", path, brief(it, copy_flaw_words(it->arena, file)));
    obstacle_describe_chain(it);
    if (obstacle->chain.count && !obstacle->library)
        add_evidence(it, "It is the interpreter of %s.", brief(it, obstacle_needer(obstacle)));
    obstacle_describe_winner(it);
    obstacle_describe_copies(it);
    obstacle_advise_copy(it);
    if (file->flaw == FLAW_DIRECTORY || file->flaw == FLAW_SPECIAL)
        add_fix(it, "name the program's own file in place of %s", path);
    else
        obstacle_advise_repair(it, file);
    return true;
}

const struct rule rule_not_executable = {
    .id = "not-executable",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_EXEC,
    .actor = ACTOR_USER,
    .facts = "library needed_by path variable",
    .summary = "the program, its interpreter or a library may not be executed",
    .explanation =
        "\"Permission denied\" from exec has several causes: the mode bits of the program or of "
        "its interpreter, a directory in a program's place, or a file system that is mounted "
        "noexec. Archives and some ways of copying lose the mode bits.\n"
        "On a noexec mount a library fails too, with \"failed to map segment\". Sites often mount "
        "/tmp and scratch space that way.",
};
