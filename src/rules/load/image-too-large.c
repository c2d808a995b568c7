/* Static data or a library does not fit a memory limit. */
#include "base/text.h"
#include "rules/load/obstacle.h"

enum { KIB = 1024 };

static void tell_limit(const struct telling *it, const struct clue *limit)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *option = tell_text(it, limit->subject);
    int64_t ceiling = obstacle->ceiling_bytes;
    SAY(it, "ulimit %s is %lld (%s), and the files alone take %s of it.", option,
        (long long)(obstacle->allowed_bytes / KIB), text_size(it->arena, obstacle->allowed_bytes),
        text_size(it->arena, obstacle->wanted_bytes));
    const struct clue *lowered = obstacle_clue(obstacle, CLUE_LIMIT_LOWERED);
    if (lowered && lowered->detail) {
        SAY(it, "%s lowered it.", tell_script(it, lowered));
        ADVISE(it, "raise or remove the ulimit %s in %s", option, tell_text(it, lowered->detail));
        return;
    }
    if (lowered) {
        ADVISE(it, "the program or its launcher lowered ulimit %s itself, so raise it there",
               option);
        return;
    }
    if (ceiling >= 0 && (ceiling <= obstacle->wanted_bytes || ceiling <= obstacle->allowed_bytes)) {
        ADVISE(it,
               "the hard limit is too low to raise ulimit %s: ask the scheduler or the "
               "administrator for more",
               option);
        return;
    }
    ADVISE(it, "ulimit %s %s", option,
           ceiling < 0 ? "unlimited" : arena_printf(it->arena, "%lld", (long long)(ceiling / KIB)));
    it->finding->remedy = (struct remedy){
        .sets_limit = true, .resource = (int)limit->amount, .limit = (uint64_t)ceiling};
}

static void tell_overcommit(const struct telling *it, const struct clue *policy)
{
    SAY(it,
        "It needs %s of writable memory. With vm.overcommit_memory = %s, the kernel grants at most "
        "%s here.",
        text_size(it->arena, it->obstacle->wanted_bytes), tell_text(it, policy->subject),
        text_size(it->arena, it->obstacle->allowed_bytes));
    ADVISE(it,
           "run on a node with more memory, or ask the administrator about its overcommit policy");
}

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct clue *limit = obstacle_clue(obstacle, CLUE_LIMIT), *clue;
    HEADLINE(it, "%s takes %s of memory to load, which %s", tell_text(it, obstacle->file.path),
             text_size(it->arena, obstacle->file.size),
             limit ? "the process's limit has no room for" : "the kernel refuses");
    tell_chain(it);
    if (limit)
        tell_limit(it, limit);
    else if ((clue = obstacle_clue(obstacle, CLUE_OVERCOMMIT)))
        tell_overcommit(it, clue);
    else
        ADVISE(it, "no limit that was seen explains it: make the image smaller, or run on a node "
                   "with more memory");
    if ((clue = obstacle_clue(obstacle, CLUE_LARGE_SYMBOL))) {
        SAY(it, "Its largest static array or COMMON block is %s, of %s.",
            tell_text(it, clue->subject), text_size(it->arena, clue->amount));
        ADVISE(it, "or allocate %s at run time, at the size that the problem needs",
               tell_text(it, clue->subject));
    }
}

OBSTACLE_HOOKS(OBSTACLE_SIZE, tell)

const struct rule rule_image_too_large = {
    .id = "image-too-large",
    .rank = RANK_EXEC,
    .summary = "static data or a library does not fit the memory limit",
    .explanation = "Static arrays and COMMON blocks are mapped whole before the first instruction, "
                   "used or not. If they exceed "
                   "ulimit -v, ulimit -d or what the kernel will commit, the program dies of "
                   "SIGSEGV without a word. A library "
                   "fails with \"failed to map segment\" or \"cannot map zero-fill pages\".\n"
                   "Batch systems often set ulimit -v from the job's memory request.",
    .explain = explain,
    .warn = warn,
};
