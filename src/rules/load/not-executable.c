/* The kernel may not execute or map the file. */
#include "base/text.h"
#include "rules/load/obstacle.h"

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct copy *file = &obstacle->file;
    const char *path = tell_text(it, file->path);
    HEADLINE(it, "%s %s", path, tell_text(it, copy_flaw_words(it->arena, file)));
    tell_chain(it);
    if (obstacle->chain.count && !obstacle->library)
        SAY(it, "It is the interpreter of %s.", tell_text(it, obstacle_needer(obstacle)));
    tell_winner(it);
    tell_copies(it);
    tell_cure(it);
    if (file->flaw == FLAW_DIRECTORY || file->flaw == FLAW_SPECIAL)
        ADVISE(it, "name the program's own file in place of %s", path);
    else
        tell_repair(it, file);
}

OBSTACLE_HOOKS(OBSTACLE_PERMISSION, tell)

const struct rule rule_not_executable = {
    .id = "not-executable",
    .rank = RANK_EXEC,
    .summary = "the program, its interpreter or a library may not be executed",
    .explanation = "\"Permission denied\" from exec has several causes: the mode bits of the "
                   "program or of its interpreter, a "
                   "directory in a program's place, or a file system that is mounted noexec. "
                   "Archives and some ways of copying "
                   "lose the mode bits.\n"
                   "On a noexec mount a library fails too, with \"failed to map segment\". Sites "
                   "often mount /tmp and scratch "
                   "space that way.",
    .explain = explain,
    .warn = warn,
};
