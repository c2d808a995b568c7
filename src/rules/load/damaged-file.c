/* A file is cut short or corrupt, or something else stands in its place. */
#include "base/text.h"
#include "rules/frames.h"
#include "rules/load/advice.h"
#include "rules/load/obstacle.h"

static void describe(struct context *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct copy *file = &obstacle->file;
    set_summary(it, "%s %s", brief(it, file->path),
                file->flaw ? brief(it, copy_flaw_words(it->arena, file))
                           : "is not valid for the loader");
    obstacle_describe_chain(it);
    if (obstacle->chain.count == 1 && obstacle->occasion != OCCASION_DLOPEN)
        add_evidence(it, "%s needs it.", brief(it, obstacle_needer(obstacle)));
    if (file->flaw == FLAW_TRUNCATED)
        add_evidence(it, "Its segments reach past its end. Touching the missing part is a bus "
                         "error (SIGBUS), or reads zeros.");
    obstacle_describe_winner(it);
    obstacle_describe_copies(it);
    obstacle_advise_copy(it);
    obstacle_advise_repair(it, file);
}

static void describe_cache(struct context *it, const struct copy *cache)
{
    it->finding.subject = cache->path;
    it->finding.actor = ACTOR_ADMINISTRATOR;
    set_summary(it, "%s %s", cache->path, copy_flaw_words(it->arena, cache));
    add_evidence(it, "Libraries that only the cache leads to may not be found.");
    add_fix(it, "have the administrator rebuild the cache, by running ldconfig");
}

static void describe_zeros(struct context *it, const struct zeros *zeros)
{
    const char *path = brief(it, zeros->object);
    it->finding.subject = zeros->object;
    set_summary(it, "%s %s zeros in place of its code", path,
                zeros->only_in_memory ? "had" : "has");
    add_evidence(it, "The program ran into %s of them, from offset %s of the file, and got %s.",
                 text_size(it->arena, zeros->size), decimal(it, zeros->offset),
                 text_signal(it->arena, it->process->fault.signal));
    add_evidence(it,
                 zeros->only_in_memory
                     ? "The file has code there now: it was replaced, or this node read it wrong."
                     : "A lost write, a full disk or an unfinished copy leaves such a hole.");
    frames_describe(it, &it->process->backtrace);
    if (zeros->only_in_memory)
        add_fix(it, "run it again, once nothing writes to %s", path);
    else
        add_fix(it, "copy, install or build %s again, and compare its checksum with the source's",
                path);
}

static bool check(struct context *it)
{
    const struct copy *cache = &it->process->loading.cache;
    if (it->question == ASK_WARNING && cache->path)
        describe_cache(it, cache);
    else if (obstacle_match(it, OBSTACLE_DAMAGE))
        describe(it);
    else if (it->question == ASK_FAILURE && it->process->crash.zeros.object)
        describe_zeros(it, &it->process->crash.zeros);
    else
        return false;
    /* Even a program: each damaged file is a cause of its own. */
    it->key_omits_subject = true;
    add_to_key(it, it->finding.subject ? path_base(it->finding.subject) : NULL);
    return true;
}

const struct rule rule_damaged_file = {
    .id = "damaged-file",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_EXEC,
    .actor = ACTOR_USER,
    .facts = "library needed_by path variable",
    .summary = "a program or library is truncated, corrupt, or not ELF at all",
    .explanation =
        "The loader stops at the first file with a library's name, even if it is a Git "
        "LFS pointer, a saved web page or a linker script. It does not check a file's "
        "length, so one that a full disk cut short ends in SIGBUS. Tools that rewrite "
        "ELF files can leave segments that cannot be mapped. A lost write leaves zeros in "
        "place of code, and the program crashes when it gets there.\n"
        "Restore the file from its source. A damaged ld.so.cache is a warning.",
};
