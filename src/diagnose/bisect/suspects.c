/* An entry that hides another copy of a file is a suspect. One that has the last copy is needed. */
#include "diagnose/bisect/suspects.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "base/worker.h"
#include "diagnose/bisect/entries.h"
#include "model/setting.h"

static void suspect(struct setting_change *change, enum tier tier)
{
    if (change && !change->untested)
        change->tier = MIN(change->tier, tier);
}

static void expect_needed(struct setting_change *change)
{
    if (change && change->tier == TIER_REST)
        change->tier = TIER_NEEDED;
}

static struct setting_change *removal_of(const struct setting_changes *changes,
                                         const struct copy *file)
{
    SCRATCH_ARENA(scratch);
    return file->path && file->source == SOURCE_LIBRARY_PATH
               ? entries_removal(changes, "LD_LIBRARY_PATH", path_folder(&scratch, file->path))
               : NULL;
}

static void rank_libraries(struct setting_changes *changes, const struct process *process)
{
    vec_each (choice, &process->loading.choices) {
        const struct copy *last = &choice->file;
        vec_each (loser, &choice->losers)
            last = loser->flaw ? last : loser;
        if (last != &choice->file)
            suspect(removal_of(changes, &choice->file), TIER_USED);
        expect_needed(removal_of(changes, last));
    }
}

static void rank_commands(struct setting_changes *changes, const struct processes *processes)
{
    SCRATCH_ARENA(scratch);
    struct map seen = {0};
    vec_each (process, processes) {
        const char *name = process->script            ? path_base(process->script)
                           : process->arguments.count ? *process->arguments.at
                                                      : "/";
        if (strchr(name, '/') || !*name || !map_mark(&scratch, &seen, name))
            continue;
        struct holders holders = entries_holding(changes, "PATH", name);
        if (holders.differ)
            suspect(holders.first, TIER_USED);
        expect_needed(holders.last);
    }
}

static const char *last_words_of(struct arena *arena, const struct report *report)
{
    const struct process *process = report_verdict_process(report);
    struct strings lines = {0};
    if (process)
        strings_append(arena, &lines, &process->last_words.lines);
    vec_add(arena, &lines, report->verdict.summary);
    return strings_join(arena, &lines, "\n");
}

static const char *whole_verdict(struct arena *arena, const struct report *report)
{
    const struct finding *verdict = &report->verdict;
    struct strings lines = {0};
    vec_add(arena, &lines, last_words_of(arena, report));
    strings_append(arena, &lines, &verdict->evidence);
    strings_append(arena, &lines, &verdict->leads);
    vec_each (fact, &verdict->facts)
        if (!text_equal(fact->name, "program") && !text_equal(fact->value, verdict->subject))
            vec_add(arena, &lines, fact->value);
    return strings_join(arena, &lines, "\n");
}

/* A list's name says nothing of one entry, and the system's folders are in every report. */
static bool is_named(const struct setting_change *change, const char *text)
{
    if (change->kind == CHANGE_REMOVE_ENTRY)
        return !path_is_systems(change->value) && setting_is_named_in(text, NULL, change->value);
    return !change_is_of_list(change) && !setting_is_everyday(change->name) &&
           setting_is_named_in(text, change->name,
                               change->kind == CHANGE_LIMIT ? NULL : change->current);
}

static bool is_used(const struct setting_change *change, const struct report *report,
                    const struct accesses *accesses)
{
    const struct process *process = report_verdict_process(report);
    if (change->kind == CHANGE_LIMIT || change->kind == CHANGE_ADD_ENTRY)
        return true;
    if (text_equal(change->name, "PATH") || text_equal(change->name, "LD_LIBRARY_PATH"))
        return false;
    return (process && setting_is_for_loaded(process, change->name)) ||
           (names_have(&accesses->variables_read, change->name) &&
            !setting_is_everyday(change->name));
}

static bool can_write_at(const char *path)
{
    SCRATCH_ARENA(scratch);
    return text_starts(path, "/") && !text_starts(path, "/dev/") &&
           (access(path, W_OK) == 0 ||
            (errno == ENOENT && access(path_folder(&scratch, path), W_OK) == 0));
}

static bool names_place_to_write(const struct setting_change *change)
{
    static const struct worker_part looking = {.what = "what a variable leads to: "};
    bool is_writable = false;
    if (!change_is_of_list(change))
        WORKER_PART (&looking, change->name)
            is_writable = can_write_at(change->current) || can_write_at(change->value);
    return is_writable;
}

void suspects_rank(struct setting_changes *changes, const struct report *report,
                   const struct accesses *accesses)
{
    SCRATCH_ARENA(scratch);
    const char *text = whole_verdict(&scratch, report);
    vec_each (change, &changes->all) {
        if (change->tier != TIER_REST)
            continue;
        if (names_place_to_write(change))
            change->tier = TIER_WRITABLE;
        else if (is_named(change, text))
            change->tier = TIER_LEAD;
        else if (is_used(change, report, accesses))
            change->tier = TIER_USED;
    }
    vec_each (process, &report->evidence.processes)
        rank_libraries(changes, process);
    rank_commands(changes, &report->evidence.processes);
}

/* What it could not find: a library, a command or a module. */
static const char *missing_name(struct arena *arena, const struct report *report)
{
    const struct finding *verdict = &report->verdict;
    const char *module = finding_fact(verdict, "module");
    if (!report->evidence.processes.count)
        return report->evidence.program;
    if (module)
        return arena_strndup(arena, module, strcspn(module, "."));
    return finding_fact(verdict,
                        text_equal(verdict->id, "missing-library") ? "library" : "command");
}

struct numbers suspects_blamed(struct arena *arena, const struct setting_changes *changes,
                               const struct numbers *made, const struct report *report,
                               bool guesses)
{
    SCRATCH_ARENA(scratch);
    const struct process *process = report_verdict_process(report);
    const char *text = last_words_of(&scratch, report), *missing = missing_name(&scratch, report);
    const char *list = NULL;
    const struct setting_change *holder = NULL;
    struct numbers blamed = {0};
    vec_each (index, made) {
        const struct setting_change *change = &changes->all.at[*index];
        if (missing && change->kind == CHANGE_REMOVE_ENTRY && !text_equal(list, change->name))
            holder = entries_holding(changes, list = change->name, missing).last;
        if (change == holder || (change->kind == CHANGE_REMOVE_ENTRY && is_named(change, text)) ||
            (change->kind == CHANGE_UNSET && setting_is_named_in(text, change->name, NULL)))
            vec_add(arena, &blamed, *index);
    }
    const char *missed =
        !blamed.count && guesses && process ? process->culprit.null_variable : NULL;
    vec_each (change, &changes->all)
        if (change->kind == CHANGE_UNSET && text_equal(missed, change->name))
            vec_add(arena, &blamed, (int)(change - changes->all.at));
    return blamed;
}
