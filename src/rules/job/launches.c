/* A rank may be a wrapper script, the program, and what either of them starts. A job script may
 * make several launches, one after the other or side by side. */
#include "rules/job/launches.h"

#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"
#include "model/known_object.h"
#include "rules/job/ranks.h"

static bool is_alive(const struct process *process)
{
    return process->outcome.ending == ENDING_TIMEOUT || process->snapshot.threads.count;
}

static bool uses_mpi(const struct process *process)
{
    return process->mpi.init_ns || process_has_known(process, KNOWN_MPI | KNOWN_NCCL);
}

/* Of equals the latest wins, since a wrapper only waits for its child. */
static int weight(const struct process *process)
{
    return 16 * is_alive(process) + 8 * (uses_mpi(process) && !process->forked) +
           4 * (process->mpi.init_ns || process->nccl.library) +
           2 * (is_alive(process) ? !process_is_system_tool(process)
                                  : outcome_failed(&process->outcome)) +
           !process->forked;
}

/* A launcher's helper may be a task of an outer launch. */
static bool is_candidate(const struct process *process)
{
    return process->rank.launcher && process->outcome.ending != ENDING_EXEC &&
           !known_object_is(process->path,
                            KNOWN_LAUNCHER | KNOWN_LAUNCHER_PROXY | KNOWN_IMAGE_SERVER);
}

struct rank_processes launches_list_ranks(struct arena *arena, const struct evidence *evidence)
{
    SCRATCH_ARENA(scratch);
    struct rank_processes ranks = {0};
    struct map indexes = {0};
    vec_each (process, &evidence->processes) {
        if (!is_candidate(process))
            continue;
        const struct process *launcher = job_launcher_of(evidence, process);
        const struct rank *rank = &process->rank;
        size_t **index = (size_t **)map_place(
            &scratch, &indexes,
            arena_printf(&scratch, "%d %s %s %d", launcher ? launcher->pid : 0, rank->launcher,
                         rank->job ? rank->job : "", rank->number));
        if (!*index) {
            *(*index = arena_alloc(&scratch, sizeof **index)) = ranks.count;
            vec_add(arena, &ranks, process);
        } else if (**index < ranks.count && weight(process) >= weight(ranks.at[**index])) {
            ranks.at[**index] = process;
        }
    }
    return ranks;
}

/* Where a launcher says how many of the ranks it started on this node. */
static bool has_all_ranks_here(const struct process *process)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "LOCAL_WORLD_SIZE"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_number_after(strings_value(&process->private_environment, names[i]), "") ==
            process->rank.size)
            return process->rank.size > 0;
    return false;
}

static void add_rank(struct arena *arena, const struct evidence *evidence, struct rank_tree *tree,
                     const struct process *process)
{
    struct position position =
        job_is_victim(evidence, process) ? (struct position){0} : position_of(arena, process);
    struct branch *branch = rank_tree_add(arena, tree, process->rank.number, &position);
    if (branch->first_rank == process->rank.number)
        branch->run = process;
    tree->size = MAX(tree->size, process->rank.size);
    tree->is_complete |= has_all_ranks_here(process) && !evidence->unseen.count;
}

struct job_hang launches_find_hang(struct arena *arena, const struct evidence *evidence)
{
    struct job_hang found = {0};
    if (evidence->mode != MODE_ATTACH && evidence->outcome.ending != ENDING_TIMEOUT)
        return found;
    struct rank_tree *trees = arena_alloc(arena, evidence->processes.count * sizeof *trees);
    struct rank_processes ranks = launches_list_ranks(arena, evidence);
    vec_each (process, &ranks) {
        const struct process *launcher = job_launcher_of(evidence, *process);
        if (launcher)
            add_rank(arena, evidence, &trees[launcher - evidence->processes.at], *process);
    }
    for (struct rank_tree *tree = trees; tree < trees + evidence->processes.count; tree++) {
        rank_tree_close(arena, tree);
        found = hang_pattern_likelier(found, hang_pattern_of(tree));
    }
    return found;
}
