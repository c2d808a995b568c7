/* A file is cut short or corrupt, or something else stands in its place. */
#include "base/text.h"
#include "rules/load/obstacle.h"

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct copy *file = &obstacle->file;
    HEADLINE(it, "%s %s", tell_text(it, file->path),
             file->flaw ? tell_text(it, copy_flaw_words(it->arena, file))
                        : "is not valid for the loader");
    tell_chain(it);
    if (obstacle->chain.count == 1 && obstacle->occasion != OCCASION_DLOPEN)
        SAY(it, "%s needs it.", tell_text(it, obstacle_needer(obstacle)));
    if (file->flaw == FLAW_TRUNCATED)
        SAY(it, "Its segments reach past its end. Touching the missing part is a bus error "
                "(SIGBUS), or reads zeros.");
    tell_winner(it);
    tell_copies(it);
    tell_cure(it);
    tell_repair(it, file);
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    return obstacle_explain(inquiry, finding, OBSTACLE_DAMAGE, tell);
}

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    const struct copy *cache = &inquiry->process->loading.cache;
    if (!cache->path)
        return obstacle_warn(inquiry, finding, OBSTACLE_DAMAGE, tell);
    finding->subject = cache->path;
    finding_summary(inquiry->arena, finding, "%s %s", cache->path,
                    copy_flaw_words(inquiry->arena, cache));
    finding_evidence(inquiry->arena, finding,
                     "Libraries that only the cache leads to may not be found.");
    finding_fix(inquiry->arena, finding,
                "have the administrator rebuild the cache, by running ldconfig");
    return true;
}

const struct rule rule_damaged_file = {
    .id = "damaged-file",
    .rank = RANK_EXEC,
    .summary = "a program or library is truncated, corrupt, or not ELF at all",
    .explanation = "The loader stops at the first file with a library's name, even if it is a Git "
                   "LFS pointer, a saved web page "
                   "or a linker script. It does not check a file's length, so one that a full disk "
                   "cut short ends in SIGBUS. "
                   "Tools that rewrite ELF files can leave segments that cannot be mapped.\n"
                   "Restore the file from its source. A damaged ld.so.cache is a warning.",
    .explain = explain,
    .warn = warn,
};
