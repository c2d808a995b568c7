/* --link-modes: recall or build each row, run it, and mark those that resemble the program. */
#include "linkmodes/link_modes.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "host/locate.h"
#include "linkmodes/build.h"
#include "linkmodes/legacy.h"
#include "linkmodes/link_trial.h"
#include "linkmodes/plan.h"
#include "linkmodes/store.h"
#include "rules/judge.h"

/* The recipes and the rows run in step. */
struct table {
    struct session *session;
    struct recipes recipes;
    struct link_modes *rows;
    struct store store;
    struct build_dir build_dir;
};

static bool prepare(struct session *session, struct table *table, struct error *error)
{
    const struct options *options = &session->options;
    *table = (struct table){.session = session,
                            .rows = &session->report.evidence.link_modes,
                            .store.arena = session->arena,
                            .build_dir.arena = session->arena};
    table->build_dir.shows_progress =
        isatty(STDERR_FILENO) && !options->quiet && !text_equal(getenv("TERM"), "dumb");
    return recipes_choose(session->arena, options->link_modes, &table->recipes, error) &&
           (!options->link_folder || store_open(&table->store, options->link_folder, error));
}

bool link_modes_check_options(struct session *session, struct error *error)
{
    struct table table;
    return prepare(session, &table, error);
}

/* A kept row runs without any compiler, so it says nothing of one that is named now. */
static void note_other_compiler(struct table *table, const struct plan *plan,
                                const struct recipe *recipe, const struct link_mode *row)
{
    struct arena *arena = table->session->arena;
    const char *variable = plan_unused_variable(plan, recipe, row);
    if (variable)
        vec_add(arena, &table->session->report.evidence.unseen,
                arena_printf(arena,
                             "%s with %s=%s: another compiler built the kept row; delete %s.built "
                             "to build it again",
                             row->mode, variable, text_quote(arena, getenv(variable)), row->mode));
}

/* Returns whether the row is to be built now. One that failed to build on an earlier call is tried
 * again, or keeps its error where there is no compiler to try with. */
static bool plan_row(struct table *table, struct plan *plan, const struct recipe *recipe,
                     struct link_mode *row)
{
    bool recalled = table->store.path && store_recall(&table->store, recipe, row);
    if (recalled && (link_mode_passed(row, LINK_COLUMN_BUILT) || access(table->store.path, W_OK))) {
        note_other_compiler(table, plan, recipe, row);
        return false;
    }
    const char *lack =
        plan->sources ? plan_add(plan, recipe) : "the sources are missing from this installation";
    if (!lack || !recalled)
        *row = (struct link_mode){.mode = row->mode, .reason = lack};
    return !lack;
}

static bool build_rows(struct table *table, struct error *error)
{
    struct arena *arena = table->session->arena;
    struct toolchain toolchain = {.arena = arena};
    struct plan plan = {&table->build_dir, &toolchain,
                        .sources = locate_part(arena, "cuda", "link-sources")};
    bool *planned = arena_alloc(arena, table->rows->count * sizeof *planned);
    toolchain_find(&toolchain, locate_program);
    for (size_t i = 0; i < table->rows->count; i++)
        planned[i] = plan_row(table, &plan, table->recipes.at[i], &table->rows->at[i]);
    plan_build(&plan);
    for (size_t i = 0; i < table->rows->count && !build_dir_interrupted(); i++) {
        if (!planned[i])
            continue;
        plan_tell(&plan, table->recipes.at[i], &table->rows->at[i]);
        if (table->store.path &&
            !store_keep(&table->store, table->recipes.at[i], &table->rows->at[i],
                        table->build_dir.path, &toolchain.runtime_folders, error))
            return false;
    }
    return true;
}

/* One at a time, since a GPU in exclusive mode takes one process. */
static bool run_rows(struct table *table, struct error *error)
{
    struct trials trials = {table->session, &table->build_dir,
                            .folder =
                                table->store.path ? table->store.path : table->build_dir.path};
    for (size_t i = 0; i < table->rows->count && !build_dir_interrupted(); i++) {
        struct link_mode *row = &table->rows->at[i];
        if (!link_mode_passed(row, LINK_COLUMN_BUILT))
            continue;
        build_dir_progress(&table->build_dir, "running", row->mode, i + 1, table->rows->count);
        if (!link_trial(&trials, table->recipes.at[i], row, error))
            return false;
    }
    return true;
}

/* The child that ended as its launcher did: the last to use CUDA, or else the last to fail. */
static struct process *child_behind(struct processes *processes, struct process *launcher)
{
    struct process *best = launcher;
    bool failed = outcome_failed(&launcher->outcome);
    vec_each (process, processes) {
        bool alike =
            process->outcome.ending != ENDING_EXEC && outcome_failed(&process->outcome) == failed;
        if (process > launcher && alike && (process->cuda.used || (failed && !best->cuda.used)))
            best = process;
    }
    return best;
}

static struct process *process_to_compare(struct session *session)
{
    struct report draft = {.evidence = session->report.evidence};
    struct processes *processes = &session->report.evidence.processes;
    rules_judge(session->arena, &draft);
    if (draft.verdict_process < 0)
        return NULL;
    struct process *judged = &processes->at[draft.verdict_process];
    bool unspecific = !rules_name_cause(draft.verdict.id);
    return unspecific && !judged->cuda.used ? child_behind(processes, judged) : judged;
}

static void mark_matches(struct session *session)
{
    struct process *process = process_to_compare(session);
    if (!process)
        return;
    build_describe(session->arena, process);
    process->build.compared = true;
    vec_each (row, &session->report.evidence.link_modes)
        row->matches = strings_contain(&process->build.modes, row->mode);
}

bool link_modes_run(struct session *session, struct error *error)
{
    struct table table;
    if (!prepare(session, &table, error))
        return false;
    bool interrupted = link_trial_interruption(&session->report.evidence);
    vec_each (recipe, &table.recipes)
        vec_add(session->arena, table.rows,
                (struct link_mode){.mode = (*recipe)->mode,
                                   .reason = interrupted ? "the run was interrupted" : NULL});
    if (interrupted)
        return true;
    if (!build_dir_open(&table.build_dir, error))
        return false;
    bool done = build_rows(&table, error) && run_rows(&table, error);
    build_dir_close(&table.build_dir);
    mark_matches(session);
    return done;
}

void link_modes_examine(struct session *session, struct process *process)
{
    bool matters = process->pid == session->report.evidence.pid || process->image.has_device_code ||
                   outcome_failed(&process->outcome);
    legacy_find_callers(session->arena, process);
    if (session->options.verbose || (session->options.json_path && matters))
        build_describe(session->arena, process);
}
