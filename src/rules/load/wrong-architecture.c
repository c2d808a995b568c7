/* A program or plug-in for another CPU or system. */
#include "base/text.h"
#include "rules/load/obstacle.h"

/* Only the loader's message leads here: the file is sound, and for this kind of CPU. */
static void tell_level(const struct telling *it)
{
    const char *path = tell_text(it, it->obstacle->file.path);
    HEADLINE(it, "%s is marked as needing a later x86-64 level than this CPU has", path);
    tell_chain(it);
    ADVISE(it, "rebuild %s with a lower -march, or run on a newer node; readelf -n shows the level",
           path_base(path));
}

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    if (obstacle->kind == OBSTACLE_ARCHITECTURE && !obstacle->file.flaw) {
        tell_level(it);
        return;
    }
    const struct copy *file =
        obstacle->kind == OBSTACLE_LIBRARY ? obstacle->copies.at : &obstacle->file;
    const struct clue *host = obstacle_clue(obstacle, CLUE_HOST_CPU);
    bool by_exec = obstacle->occasion == OCCASION_EXEC || obstacle->occasion == OCCASION_CHILD_EXEC;
    const char *cpu = host ? host->subject : "another CPU";
    HEADLINE(it, "%s is built for %s, but %s is %s%s", tell_text(it, file->path),
             tell_text(it, file->detail), by_exec ? "this machine" : "the process",
             file->flaw == FLAW_OTHER_SYSTEM ? "Linux on " : "", cpu);
    it->finding->subject = file->path;
    tell_chain(it);
    if (obstacle->chain.count == 1 && obstacle->occasion != OCCASION_DLOPEN)
        SAY(it, "%s asks for it.", tell_text(it, obstacle_needer(obstacle)));
    if (file->flaw == FLAW_OTHER_CPU && !by_exec)
        SAY(it, "The loader passes over such a file, and reports that there is none.");
    const struct copy *cure = obstacle_fitting_copy(obstacle);
    if (cure)
        SAY(it, "%s would do: its class, versions and symbols fit.", tell_text(it, cure->path));
    if (!tell_cure(it))
        ADVISE(it, "get or build %s for Linux on %s, or use a machine of its own kind",
               path_base(tell_text(it, file->path)), cpu);
}

OBSTACLE_HOOKS(OBSTACLE_ARCHITECTURE, tell)

const struct rule rule_wrong_architecture = {
    .id = "wrong-architecture",
    .rank = RANK_EXEC,
    .summary = "a program or plug-in is built for another CPU",
    .explanation =
        "The kernel refuses a program for another CPU with \"Exec format error\", and a shell may "
        "then try to read it "
        "as a script. The loader treats a library for another CPU as if it were absent.\n"
        "This follows a download of the wrong build, or a home folder that two kinds of node "
        "share.",
    .explain = explain,
    .warn = warn,
};
