/* Loads or builds each row, then runs those that were built. */
#include "linkmodes/link_modes.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "host/locate.h"
#include "linkmodes/plan.h"
#include "linkmodes/store.h"

/* The recipes and the rows run in step. */
struct table {
    struct arena *arena;
    struct recipes recipes;
    struct link_modes *rows;
    struct strings *unseen;
    struct store store;
    struct build_dir build_dir;
};

static bool prepare(struct table *table, const char *list, const char *folder, struct error *error)
{
    table->store.arena = table->build_dir.arena = table->arena;
    return recipes_choose(table->arena, list, &table->recipes, error) &&
           (!folder || store_open(&table->store, folder, error));
}

bool link_modes_check(const char *list, const char *folder, struct error *error)
{
    SCRATCH_ARENA(scratch);
    return prepare(&(struct table){.arena = &scratch}, list, folder, error);
}

/* A kept row runs without any compiler, so it says nothing of one that is named now. */
static void note_other_compiler(struct table *table, const struct plan *plan,
                                const struct recipe *recipe, const struct link_mode *row)
{
    struct arena *arena = table->arena;
    const char *variable = plan_unused_variable(plan, recipe, row);
    if (variable)
        vec_add(arena, table->unseen,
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
    bool loaded = table->store.path && store_load(&table->store, recipe, row);
    if (loaded && (link_mode_passed(row, LINK_COLUMN_BUILT) || access(table->store.path, W_OK))) {
        note_other_compiler(table, plan, recipe, row);
        return false;
    }
    const char *lack =
        plan->sources ? plan_add(plan, recipe) : "the sources are missing from this installation";
    if (!lack || !loaded)
        *row = (struct link_mode){.mode = row->mode, .reason = lack};
    return !lack;
}

static bool build_rows(struct table *table, struct error *error)
{
    struct arena *arena = table->arena;
    struct toolchain toolchain = {.arena = arena};
    struct plan plan = {&table->build_dir, &toolchain,
                        .sources = locate_part(arena, "cuda", "link-sources")};
    bool *planned = arena_alloc(arena, table->rows->count * sizeof *planned);
    toolchain_find(&toolchain);
    for (size_t i = 0; i < table->rows->count; i++)
        planned[i] = plan_row(table, &plan, table->recipes.at[i], &table->rows->at[i]);
    plan_build(&plan);
    for (size_t i = 0; i < table->rows->count && !build_dir_interrupted(); i++) {
        if (!planned[i])
            continue;
        plan_fill_row(&plan, table->recipes.at[i], &table->rows->at[i]);
        if (table->store.path &&
            !store_save(&table->store, table->recipes.at[i], &table->rows->at[i],
                        table->build_dir.path, &toolchain.runtime_folders, error))
            return false;
    }
    return true;
}

/* One at a time, since a GPU in exclusive mode takes one process. */
static bool run_rows(struct table *table, const struct row_runner *runner, struct error *error)
{
    struct row_runs runs = {table->arena, runner, &table->build_dir,
                            .folder =
                                table->store.path ? table->store.path : table->build_dir.path};
    for (size_t i = 0; i < table->rows->count && !build_dir_interrupted(); i++) {
        struct link_mode *row = &table->rows->at[i];
        if (!link_mode_passed(row, LINK_COLUMN_BUILT))
            continue;
        build_dir_progress(&table->build_dir, "running", row->mode, i + 1, table->rows->count);
        if (!row_run(&runs, table->recipes.at[i], row, error))
            return false;
    }
    return true;
}

bool link_modes_run(struct arena *arena, const struct link_request *request,
                    struct evidence *evidence, struct error *error)
{
    struct table table = {arena, .rows = &evidence->link_modes, .unseen = &evidence->unseen};
    if (!prepare(&table, request->list, request->folder, error))
        return false;
    bool interrupted = row_run_interruption(evidence);
    vec_each (recipe, &table.recipes)
        vec_add(arena, table.rows,
                (struct link_mode){.mode = (*recipe)->mode,
                                   .reason = interrupted ? "the run was interrupted" : NULL});
    if (interrupted)
        return true;
    table.build_dir.shows_progress =
        isatty(STDERR_FILENO) && !request->quiet && !text_equal(getenv("TERM"), "dumb");
    if (!build_dir_open(&table.build_dir, error))
        return false;
    bool done = build_rows(&table, error) && run_rows(&table, &request->runner, error);
    build_dir_close(&table.build_dir);
    return done;
}
