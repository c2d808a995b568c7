/* Static data or a library does not fit a memory limit. */
#include "base/text.h"
#include "rules/load/obstacle.h"
#include "rules/remedy.h"

enum { KIB = 1024 };

static void describe_limit(struct context *it, const struct clue *limit)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *option = brief(it, limit->subject);
    int64_t ceiling = obstacle->ceiling_bytes;
    add_evidence(it, "ulimit %s is %lld (%s), and the files alone take %s of it.", option,
                 (long long)(obstacle->allowed_bytes / KIB),
                 text_size(it->arena, obstacle->allowed_bytes),
                 text_size(it->arena, obstacle->wanted_bytes));
    add_key_fact(it, "limit", arena_printf(it->arena, "ulimit %s", option));
    const struct clue *lowered = obstacle_clue(obstacle, CLUE_LIMIT_LOWERED);
    if (lowered && lowered->detail) {
        add_evidence(it, "%s lowered it.", obstacle_script_words(it, lowered));
        add_fix(it, "raise or remove the ulimit %s in %s", option, brief(it, lowered->detail));
        return;
    }
    if (lowered) {
        add_fix(it, "the program or its launcher lowered ulimit %s itself, so raise it there",
                option);
        return;
    }
    if (ceiling >= 0 && (ceiling <= obstacle->wanted_bytes || ceiling <= obstacle->allowed_bytes)) {
        it->finding.actor = ACTOR_ADMINISTRATOR;
        add_fix(it,
                "the hard limit is too low to raise ulimit %s: ask the scheduler or the "
                "administrator for more",
                option);
        return;
    }
    add_fix(it, "ulimit %s %s", option, ceiling < 0 ? "unlimited" : decimal(it, ceiling / KIB));
    remedy_set_limit(it, option, (int)limit->amount, (uint64_t)ceiling);
}

static void describe_overcommit(struct context *it, const struct clue *policy)
{
    add_evidence(it,
                 "It needs %s of writable memory. With vm.overcommit_memory = %s, the kernel "
                 "grants at most %s here.",
                 text_size(it->arena, it->obstacle->wanted_bytes), brief(it, policy->subject),
                 text_size(it->arena, it->obstacle->allowed_bytes));
    add_fix(it,
            "run on a node with more memory, or ask the administrator about its overcommit policy");
}

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_SIZE))
        return false;
    const struct obstacle *obstacle = it->obstacle;
    const struct clue *limit = obstacle_clue(obstacle, CLUE_LIMIT), *clue;
    set_summary(it, "%s takes %s of memory to load, which %s", brief(it, obstacle->file.path),
                text_size(it->arena, obstacle->file.size),
                limit ? "the process's limit has no room for" : "the kernel refuses");
    obstacle_describe_chain(it);
    if (limit)
        describe_limit(it, limit);
    else if ((clue = obstacle_clue(obstacle, CLUE_OVERCOMMIT)))
        describe_overcommit(it, clue);
    else
        add_fix(it, "no limit that was seen explains it: make the image smaller, or run on a node "
                    "with more memory");
    if ((clue = obstacle_clue(obstacle, CLUE_LARGE_SYMBOL))) {
        add_fact(it, "symbol", clue->subject);
        add_evidence(it, "Its largest static array or COMMON block is %s, of %s.",
                     brief(it, clue->subject), text_size(it->arena, clue->amount));
        add_fix(it, "or allocate %s at run time, at the size that the problem needs",
                brief(it, clue->subject));
    }
    return true;
}

const struct rule rule_image_too_large = {
    .id = "image-too-large",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_EXEC,
    .actor = ACTOR_USER,
    .facts = "library limit needed_by path symbol",
    .summary = "static data or a library does not fit the memory limit",
    .explanation = "Static arrays and COMMON blocks are mapped whole before the first instruction, "
                   "used or not. If they exceed ulimit -v, ulimit -d or what the kernel will "
                   "commit, the program dies of SIGSEGV without a word. A library fails with "
                   "\"failed to map segment\" or \"cannot map zero-fill pages\".\n"
                   "Batch systems often set ulimit -v from the job's memory request.",
};
