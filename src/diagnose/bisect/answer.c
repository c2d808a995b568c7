/* Whatever was not ruled out is listed, so that "nothing helps" does not read as "all is well". */
#include "diagnose/bisect/answer.h"

#include <string.h>

#include "base/text.h"
#include "diagnose/bisect/change_set.h"
#include "host/variables.h"
#include "load/fix/setting_origin.h"
#include "model/setting.h"

#define SET_WITHIN "the command sets it itself"

static struct bad_setting cause_of(const struct setting_change *change, const struct report *report,
                                   const struct accesses *accesses)
{
    struct bad_setting cause = {.change = change->kind, .name = change->name};
    if (change->kind == CHANGE_ADD_ENTRY || change->kind == CHANGE_REMOVE_ENTRY)
        cause.value = change->value;
    else if (change->kind == CHANGE_LIMIT || (change->current && change->kind != CHANGE_REORDER &&
                                              !variable_is_private(change->name, change->current)))
        cause.value = change->current;
    cause.is_unread = (change->kind == CHANGE_UNSET || change->kind == CHANGE_SET) &&
                      !names_have(&accesses->variables_read, change->name);
    vec_each (process, &report->evidence.processes)
        cause.is_unread &= !setting_is_for_loaded(process, change->name);
    return cause;
}

static void find_origins(struct session *session, struct evidence *evidence)
{
    const struct strings environment = strings_of(session->arena, session->request.environment);
    vec_each (cause, &evidence->bisection.causes)
        setting_origin_find(session->arena, &environment, cause);
}

static void list_subjects(struct arena *arena, const struct setting_changes *changes,
                          const struct numbers *chosen, struct strings *subjects)
{
    vec_each (index, chosen)
        if (!changes->all.at[*index].untested && !changes->all.at[*index].is_undone)
            vec_add(arena, subjects, change_subject(arena, &changes->all.at[*index]));
}

/* No trial can change what a script sets on the way to the program. */
static void list_set_within(struct arena *arena, const struct session *session,
                            struct bisection *bisection)
{
    const struct report *report = &session->report;
    const struct strings ours = strings_of(arena, session->request.environment);
    const struct process *process = report_verdict_process(report);
    if (!process)
        return;
    struct map inherited = {0};
    vec_each (setting, &ours)
        map_mark(arena, &inherited, *setting);
    vec_each (setting, &process->private_environment) {
        const char *name = text_variable_name(arena, *setting);
        if (map_mark(arena, &inherited, *setting) && !change_passes_over(name) &&
            !setting_why_never_changed(name))
            vec_add(arena, &bisection->untested, {name, SET_WITHIN});
    }
}

static void list_untested(struct arena *arena, const struct setting_changes *changes,
                          const struct search *search, struct bisection *bisection)
{
    vec_each (index, &search->breaking) {
        const char *subject = change_subject(arena, &changes->all.at[*index]);
        if (changes->all.at[*index].blocks)
            vec_add(arena, &bisection->blocking, subject);
        else
            vec_add(arena, &bisection->untested, {subject, "changing it gives another failure"});
    }
    vec_each (name, &changes->never_empty.list)
        if (!text_equal(*name, "PATH"))
            vec_add(arena, &bisection->untested,
                    {arena_printf(arena, "all of %s", *name), "a script expands it"});
    vec_each (change, &changes->all)
        if (change->untested || (change->is_undone && bisection->state != BISECTION_FOUND))
            vec_add(
                arena, &bisection->untested,
                {change_subject(arena, change), change->untested ? change->untested : SET_WITHIN});
}

void answer_write(struct session *session, const struct setting_changes *changes,
                  const struct search *search, const struct good_settings *good,
                  const struct accesses *first_run)
{
    static const struct worker_part origins = {.what = "where the setting comes from"};
    struct arena *arena = session->arena;
    struct bisection *bisection = &session->report.evidence.bisection;
    bisection->good = good ? good->path : NULL;
    bisection->was_ended &= bisection->state == BISECTION_FOUND;
    if (!search->count || bisection->state == BISECTION_UNSTEADY)
        return;
    list_untested(arena, changes, search, bisection);
    if (bisection->state != BISECTION_FOUND) {
        list_set_within(arena, session, bisection);
        list_subjects(arena, changes, &search->sufficient, &bisection->sufficient);
        if (!search->sufficient.count)
            list_subjects(arena, changes, &search->cleared, &bisection->ruled_out);
        return;
    }
    vec_each (index, &search->sufficient)
        vec_add(arena, &bisection->causes,
                cause_of(&changes->all.at[*index], &session->report, first_run));
    change_set_command(arena, changes, &search->sufficient, good, bisection);
    session_collect(session, &session->report.evidence, &origins, find_origins);
}
