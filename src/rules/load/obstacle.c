/* Chooses the obstacle for a rule, and words the evidence that all of them share. */
#include "rules/load/obstacle.h"

#include <string.h>

#include "base/demangle.h"
#include "base/text.h"
#include "rules/load/blame.h"

enum { TEXT_LIMIT = 300, CHAIN_LIMIT = 8, COPIES_SHOWN = 4 };

static bool is_prediction(const struct inquiry *inquiry)
{
    return inquiry->evidence->mode == MODE_NO_RUN;
}

/* A library that the search passed over for its CPU is the cause if nothing better is at hand. */
static enum obstacle_kind kind_of(const struct obstacle *obstacle)
{
    if (obstacle->kind != OBSTACLE_LIBRARY || !obstacle->copies.count || !obstacle->name)
        return obstacle->kind;
    const struct copy *seen = obstacle->copies.at;
    bool by_path = strchr(obstacle->name, '/') != NULL;
    bool plugin = obstacle->occasion == OCCASION_DLOPEN &&
                  text_equal(obstacle->name, obstacle->attempt.request);
    bool foreign =
        seen->flaw == FLAW_OTHER_CPU || (seen->flaw == FLAW_OTHER_CLASS && by_path && plugin);
    return foreign && seen->source && (by_path || plugin || !obstacle_fitting_copy(obstacle))
               ? OBSTACLE_ARCHITECTURE
               : OBSTACLE_LIBRARY;
}

static void tell_witness(const struct telling *telling, bool predicted)
{
    const struct obstacle *obstacle = telling->obstacle;
    if (predicted)
        SAY(telling, "This is predicted from the files: nothing was run.");
    else if (obstacle->message && obstacle->occasion == OCCASION_EXEC)
        SAY(telling, "The kernel refused it: %s.", obstacle->message);
    else if (obstacle->message)
        SAY(telling, "The loader said: %s",
            tell_text(telling, arena_strndup(telling->arena, obstacle->message,
                                             strcspn(obstacle->message, "\n"))));
    else
        SAY(telling, "The failure was seen, and its cause was read from the files.");
}

static void write_finding(const struct inquiry *inquiry, struct finding *finding,
                          const struct obstacle *obstacle, void (*tell)(const struct telling *))
{
    struct telling telling = {inquiry->arena, inquiry->process, obstacle, finding};
    finding->subject = obstacle->file.path ? obstacle->file.path
                       : obstacle->name    ? obstacle->name
                                           : finding->subject;
    tell(&telling);
    if (obstacle_clue(obstacle, CLUE_SEARCH_CUT_SHORT))
        SAY(&telling,
            "The search for a better copy ran out of its budget, so one may still exist.");
    tell_witness(&telling, is_prediction(inquiry));
}

bool obstacle_explain(const struct inquiry *inquiry, struct finding *finding,
                      enum obstacle_kind kind, void (*tell)(const struct telling *))
{
    const struct obstacle *obstacle = blame_obstacle(inquiry->process, is_prediction(inquiry));
    if (!obstacle || kind_of(obstacle) != kind)
        return false;
    write_finding(inquiry, finding, obstacle, tell);
    if (obstacle->occasion == OCCASION_DLOPEN && obstacle->attempt.loaded_after)
        finding_evidence(inquiry->arena, finding,
                         "The program loaded other libraries after this, so it may have failed for "
                         "another reason: see its last message.");
    return true;
}

static const char *survival_words(const struct obstacle *obstacle, bool predicted)
{
    switch (obstacle->occasion) {
    case OCCASION_DLOPEN:
        return "The program went on after this, and nothing ties it to the failure.";
    case OCCASION_PRELOAD:
        return "The loader prints an error for a preload that it cannot use, and goes on.";
    case OCCASION_NO_HOST:
        if (obstacle->kind == OBSTACLE_STATIC_TLS)
            return "That is harmless if a program links this library, and does not dlopen it.";
        return "That is harmless if the program that loads this library defines it.";
    case OCCASION_FIRST_CALL:
        return predicted ? "The program starts, and dies only if it makes that call." : NULL;
    default:
        return NULL;
    }
}

bool obstacle_warn(const struct inquiry *inquiry, struct finding *finding, enum obstacle_kind kind,
                   void (*tell)(const struct telling *))
{
    bool predicted = is_prediction(inquiry);
    if (blame_obstacle(inquiry->process, predicted))
        return false;
    vec_each_reversed (obstacle, &inquiry->process->loading.obstacles) {
        const char *survival = survival_words(obstacle, predicted);
        /* Programs probe for optional libraries all the time, and libcuda has its own rules. */
        bool probe = obstacle->occasion == OCCASION_DLOPEN && !obstacle->attempt.file_exists &&
                     (obstacle->attempt.loaded_after || text_starts(obstacle->name, "libcuda.so"));
        if (kind_of(obstacle) != kind || !survival || probe)
            continue;
        write_finding(inquiry, finding, obstacle, tell);
        finding_evidence(inquiry->arena, finding, "%s", survival);
        finding->severity =
            obstacle->occasion == OCCASION_DLOPEN ? SEVERITY_NOTE : SEVERITY_WARNING;
        return true;
    }
    return false;
}

const char *tell_text(const struct telling *telling, const char *text)
{
    return text ? text_shorten(telling->arena, text, TEXT_LIMIT) : "?";
}

const char *tell_symbol(const struct telling *telling, const char *symbol)
{
    return tell_text(telling, demangle(telling->arena, symbol));
}

const char *tell_quoted(const struct telling *telling, const char *word)
{
    return text_quote(telling->arena, word ? word : "?");
}

const char *tell_list(const struct telling *telling, const struct strings *items, size_t limit)
{
    struct strings shown = {0};
    for (size_t i = 0; i < items->count && i < limit; i++)
        vec_add(telling->arena, &shown,
                text_shorten(telling->arena, demangle(telling->arena, items->at[i]),
                             TEXT_LIMIT * 2 / 3));
    const char *list = strings_join(telling->arena, &shown, ", ");
    return items->count > limit
               ? arena_printf(telling->arena, "%s and %zu more", list, items->count - limit)
               : list;
}

const char *tell_script(const struct telling *telling, const struct clue *clue)
{
    const char *script = tell_text(telling, clue->detail);
    return clue->amount
               ? arena_printf(telling->arena, "%s, line %lld,", script, (long long)clue->amount)
               : script;
}

const char *tell_release(const struct telling *telling, int64_t release)
{
    return arena_printf(telling->arena, "%d.%d", (int)(release / 100), (int)(release % 100));
}

static const char *chain_words(const struct telling *telling)
{
    const struct strings *chain = &telling->obstacle->chain;
    struct strings links = {0};
    for (size_t i = 0; i < chain->count; i++) {
        if (i < CHAIN_LIMIT / 2 || i + CHAIN_LIMIT / 2 >= chain->count)
            vec_add(
                telling->arena, &links,
                tell_text(telling, i + 1 < chain->count ? path_base(chain->at[i]) : chain->at[i]));
        else if (i == CHAIN_LIMIT / 2)
            vec_add(telling->arena, &links, "...");
    }
    return strings_join(telling->arena, &links, " -> ");
}

void tell_chain(const struct telling *telling)
{
    const struct obstacle *obstacle = telling->obstacle;
    const struct attempt *attempt = &obstacle->attempt;
    const char *caller = path_base(attempt->caller ? attempt->caller : "the program");
    if (obstacle->occasion == OCCASION_DLOPEN)
        SAY(telling, "%s called dlopen(\"%s\"), which failed.", caller,
            tell_text(telling, attempt->request));
    else if (obstacle->occasion == OCCASION_CHILD_EXEC)
        SAY(telling, "%s tried to run %s.", caller, tell_text(telling, attempt->request));
    else if (telling->process->script && obstacle->occasion != OCCASION_EXEC)
        SAY(telling, "The process was running the script %s.",
            tell_text(telling, telling->process->script));
    if (obstacle->chain.count > 1)
        SAY(telling, "The chain: %s", chain_words(telling));
    const struct clue *preload = obstacle_clue(obstacle, CLUE_PRELOADED);
    if (preload)
        SAY(telling, "%s is not the program's own: it comes from %s.",
            tell_text(telling, preload->subject),
            preload->amount == SOURCE_PRELOAD ? "LD_PRELOAD" : "ld.so.preload");
}

void tell_winner(const struct telling *telling)
{
    const struct obstacle *obstacle = telling->obstacle;
    const struct copy *file = &obstacle->file;
    const struct clue *clue;
    if (!file->path || file->source < SOURCE_PRELOAD || file->source == SOURCE_PATH)
        return;
    SAY(telling, "The loader took %s%s from %s.", tell_text(telling, file->path),
        file->real_path ? arena_printf(telling->arena, ", a link to %s,",
                                       tell_text(telling, path_base(file->real_path)))
                        : "",
        tell_text(telling, copy_source_words(telling->arena, file)));
    if (obstacle_clue(obstacle, CLUE_RELATIVE_ENTRY))
        SAY(telling,
            "That list has an empty entry, from a stray colon, which means the working directory.");
    if (file->source == SOURCE_RPATH && obstacle_fitting_copy(obstacle))
        SAY(telling,
            "An RPATH is searched before LD_LIBRARY_PATH, so that variable cannot override it.");
    if ((clue = obstacle_clue(obstacle, CLUE_ALREADY_LOADED)))
        SAY(telling, "It was already loaded, for %s, so no other copy was looked for.",
            path_base(clue->subject));
    if ((clue = obstacle_clue(obstacle, CLUE_SET_BY_SCRIPT)))
        SAY(telling, "%s put %s there.", tell_script(telling, clue),
            tell_text(telling, clue->subject));
    if ((clue = obstacle_clue(obstacle, CLUE_SET_BY_MODULE)))
        SAY(telling, "That entry comes from the module %s.", tell_text(telling, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_INSTALLATION)))
        SAY(telling, "It belongs to %s.", tell_text(telling, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_FOREIGN_SONAME)))
        SAY(telling,
            "That file is really %s under another name, and one soname cannot stand in for "
            "another.",
            tell_text(telling, clue->subject));
}

static void tell_copy(const struct telling *telling, const struct copy *copy)
{
    const char *path = tell_text(telling, copy->path);
    const char *place =
        copy->place ? arena_printf(telling->arena, " (%s)", tell_text(telling, copy->place)) : "";
    const char *flaw = tell_text(telling, copy_flaw_words(telling->arena, copy));
    if (copy->fits && obstacle_clue(telling->obstacle, CLUE_STILL_MISSING))
        SAY(telling,
            "%s%s may do: its class and versions fit, and symbols cannot be checked while "
            "libraries are missing.",
            path, place);
    else if (copy->fits)
        SAY(telling, "%s%s would do: its class, versions and symbols fit.", path, place);
    else if (copy->source)
        SAY(telling, "The loader passed over %s, which %s.", path, flaw);
    else
        SAY(telling, "%s%s %s.", path, place, flaw);
}

void tell_copies(const struct telling *telling)
{
    size_t shown = 0;
    vec_each (copy, &telling->obstacle->copies)
        if (copy->fits || shown++ < COPIES_SHOWN)
            tell_copy(telling, copy);
    struct strings missing = {0};
    vec_each (clue, &telling->obstacle->clues)
        if (clue->kind == CLUE_STILL_MISSING)
            vec_add(telling->arena, &missing, clue->subject);
    if (missing.count)
        SAY(telling, "Even then, no copy was found of: %s.",
            tell_list(telling, &missing, COPIES_SHOWN));
}
