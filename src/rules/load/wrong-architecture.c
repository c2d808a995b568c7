/* A program or plug-in for another CPU or system. */
#include "base/text.h"
#include "rules/load/advice.h"
#include "rules/load/obstacle.h"

/* Only the loader's message leads here: the file is sound, and for this kind of CPU. */
static void describe_level(struct context *it)
{
    const char *path = brief(it, it->obstacle->file.path);
    set_summary(it, "%s is marked as needing a later x86-64 level than this CPU has", path);
    obstacle_describe_chain(it);
    add_fix(it,
            "rebuild %s with a lower -march, or run on a newer node; readelf -n shows the level",
            path_base(path));
}

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_ARCHITECTURE))
        return false;
    const struct obstacle *obstacle = it->obstacle;
    if (obstacle->kind == OBSTACLE_ARCHITECTURE && !obstacle->file.flaw) {
        describe_level(it);
        return true;
    }
    const struct copy *file =
        obstacle->kind == OBSTACLE_LIBRARY ? obstacle->copies.at : &obstacle->file;
    const struct clue *host = obstacle_clue(obstacle, CLUE_HOST_CPU);
    bool by_exec = obstacle->occasion == OCCASION_EXEC || obstacle->occasion == OCCASION_CHILD_EXEC;
    const char *cpu = host ? host->subject : "another CPU";
    set_summary(it, "%s is built for %s, but %s is %s%s", brief(it, file->path),
                brief(it, file->detail), by_exec ? "this machine" : "the process",
                file->flaw == FLAW_OTHER_SYSTEM ? "Linux on " : "", cpu);
    it->finding.subject = file->path;
    obstacle_describe_chain(it);
    if (obstacle->chain.count == 1 && obstacle->occasion != OCCASION_DLOPEN)
        add_evidence(it, "%s asks for it.", brief(it, obstacle_needer(obstacle)));
    if (file->flaw == FLAW_OTHER_CPU && !by_exec)
        add_evidence(it, "The loader passes over such a file, and reports that there is none.");
    const struct copy *fitting = obstacle_fitting_copy(obstacle);
    if (fitting && !obstacle_unsafe(obstacle, fitting->path))
        add_evidence(it, "%s would do: its class, versions and symbols fit.",
                     brief(it, fitting->path));
    if (!obstacle_advise_copy(it))
        add_fix(it, "get or build %s for Linux on %s, or use a machine of its own kind",
                path_base(brief(it, file->path)), cpu);
    return true;
}

const struct rule rule_wrong_architecture = {
    .id = "wrong-architecture",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_EXEC,
    .actor = ACTOR_USER,
    .facts = "library needed_by path variable",
    .summary = "a program or plug-in is built for another CPU",
    .explanation = "The kernel refuses a program for another CPU with \"Exec format error\", and a "
                   "shell may then try to read it as a script. The loader treats a library for "
                   "another CPU as if it were absent.\n"
                   "This follows a download of the wrong build, or a home folder that two kinds of "
                   "node share.",
};
