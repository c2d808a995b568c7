/* A launcher leaves the variables of those around it in place. Its own are the ones that a process
 * has and its parent has not. A daemon brings along a whole environment from elsewhere, so that all
 * look new; there its name tells. */
#include "host/rank_variables.h"

#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "model/known_object.h"

/* Where nothing else tells, the earlier is taken to be the inner. */
enum { TORCHRUN, OPEN_MPI, PMI_PORT, PMI, PALS, PMIX, FLUX, SLURM, TORQUE, PBS, SOURCES };

static const struct source {
    const char *name, *rank, *size, *job;
    const char *needs;       /* without which `rank` means something else */
    const char *changes;     /* from one launch to the next, as the rank and the size may not */
    bool is_protocol;        /* several launchers set it, beside their own */
    const char *mpirun_sets; /* beside that protocol's, as no batch system does */
} sources[SOURCES] = {
    [TORCHRUN] = {"torchrun", "RANK", "WORLD_SIZE", .job = "TORCHELASTIC_RUN_ID",
                  .needs = "TORCHELASTIC_RUN_ID"},
    [OPEN_MPI] = {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                  .job = "PMIX_NAMESPACE"},
    [PMI_PORT] = {"PMI", "PMI_ID", .job = "I_MPI_HYDRA_UUID", .needs = "PMI_PORT",
                  .changes = "PMI_PORT"},
    [PMI] = {"PMI", "PMI_RANK", "PMI_SIZE", .job = "I_MPI_HYDRA_UUID", .changes = "PMI_FD",
             .is_protocol = true, .mpirun_sets = "MPI_LOCALRANKID"},
    [PALS] = {"PALS", "PALS_RANKID", .job = "PALS_APID", .is_protocol = true},
    [PMIX] = {"PMIx", "PMIX_RANK", .job = "PMIX_NAMESPACE", .is_protocol = true,
              .mpirun_sets = "OMPI_COMM_WORLD_RANK"},
    [FLUX] = {"Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", .job = "FLUX_JOB_ID"},
    [SLURM] = {"Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", .changes = "SLURM_STEP_ID"},
    [TORQUE] = {"PBS", "PBS_VNODENUM", .job = "PBS_JOBID", .needs = "PBS_TASKNUM",
                .changes = "PBS_TASKNUM"},
    [PBS] = {"PBS", "PBS_NODENUM", .job = "PBS_JOBID", .needs = "PBS_TASKNUM",
             .changes = "PBS_TASKNUM"},
};

struct birth {
    const struct rank_holder *process, *parent;
};

int rank_variables_number(const struct strings *environment, const char *name)
{
    char *end;
    const char *text = name ? strings_value(environment, name) : NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static const char *value(const struct rank_holder *holder, const char *name)
{
    return name ? strings_value(&holder->environment, name) : NULL;
}

/* No launcher, if the source is not set. */
static struct rank read_source(const struct strings *environment, int source)
{
    const struct source *it = &sources[source];
    int number = rank_variables_number(environment, it->rank);
    if (number < 0 || (it->needs && !strings_value(environment, it->needs)))
        return (struct rank){0};
    int size = rank_variables_number(environment, it->size);
    return (struct rank){it->name, number, size > number ? size : 0, NULL};
}

bool rank_variables_exist(const struct strings *environment)
{
    for (int source = 0; source < SOURCES; source++)
        if (read_source(environment, source).launcher)
            return true;
    return false;
}

static bool agree(struct rank a, struct rank b)
{
    return a.launcher && b.launcher && a.number == b.number &&
           (!a.size || !b.size || a.size == b.size);
}

static const char *new_value(const struct birth *it, const char *name)
{
    const char *now = value(it->process, name);
    return text_equal(now, value(it->parent, name)) ? NULL : now;
}

/* The source, if it is set and was not inherited. */
static struct rank read_new(const struct birth *it, int source)
{
    const struct source *row = &sources[source];
    bool is_new = new_value(it, row->rank) || new_value(it, row->size) || new_value(it, row->job) ||
                  new_value(it, row->changes);
    return is_new ? read_source(&it->process->environment, source) : (struct rank){0};
}

/* The source of the daemon or helper that the parent is, or SOURCES. Where /proc hides other users'
 * processes, Slurm's task is known by its pid. */
static int daemons_source(const struct birth *it)
{
    const struct strings *environment = &it->process->environment;
    const char *prefix = known_object(it->parent->name)->rank_variables;
    if (!it->parent->name &&
        rank_variables_number(environment, "SLURM_TASK_PID") == it->process->pid)
        prefix = sources[SLURM].rank;
    int found = SOURCES;
    for (int source = SOURCES; prefix && source--;)
        if (text_starts(sources[source].rank, prefix) &&
            read_source(environment, source).launcher &&
            (found == SOURCES || read_new(it, source).launcher || !read_new(it, found).launcher))
            found = source;
    return found;
}

/* A protocol's variables belong to a launcher if they repeat its own. */
static bool offers(const struct birth *it, struct rank own, int protocol)
{
    return sources[protocol].is_protocol && !new_value(it, sources[protocol].mpirun_sets) &&
           agree(own, read_new(it, protocol));
}

static int innermost_source(const struct birth *it)
{
    struct rank flux = read_new(it, FLUX), slurm = read_new(it, SLURM);
    int source = 0;
    while (source < SOURCES &&
           (!read_new(it, source).launcher || (flux.size && offers(it, flux, source)) ||
            (slurm.size && offers(it, slurm, source))))
        source++;
    return source;
}

/* sbatch hands on the step of the shell that it was typed in, and srun that shell's SLURM_PTY_PORT.
 * But only the first task of srun --pty gets a terminal. */
static bool is_slurm_shell(const struct birth *it, struct rank rank)
{
    const struct rank_holder *process = it->process;
    const struct strings *environment = &process->environment;
    bool has_step = rank_variables_number(environment, "SLURM_STEP_ID") >= 0,
         is_task = rank_variables_number(environment, "SLURM_TASK_PID") == process->pid;
    if (rank.number)
        return false;
    if (text_ends(it->parent->name, ".batch]") || text_equal(process->name, "slurm_script"))
        return true;
    if (!value(process, "SLURM_PTY_PORT"))
        return !has_step && value(process, "SLURM_JOB_ID");
    return !has_step || (process->has_terminal && (rank.size <= 1 || !is_task ||
                                                   known_object_is(process->name, KNOWN_SHELL)));
}

/* The script or shell of a PBS job is its task 1. OpenPBS writes the others in hexadecimal. */
static bool is_job_shell(const struct birth *it, int source, struct rank rank)
{
    if (source == TORQUE || source == PBS)
        return strtoull(value(it->process, "PBS_TASKNUM"), NULL, 16) <= 1;
    return source == SLURM && is_slurm_shell(it, rank);
}

/* A step also names a launch whose helpers are its tasks. */
static const char *step_of(struct arena *arena, const struct birth *it)
{
    const char *job = value(it->process, "SLURM_JOB_ID"),
               *step = value(it->process, "SLURM_STEP_ID");
    bool is_own =
        read_new(it, SLURM).launcher ||
        rank_variables_number(&it->process->environment, "SLURM_TASK_PID") == it->parent->pid;
    return job && step && is_own ? arena_printf(arena, "%s.%s", job, step) : NULL;
}

/* Hydra names no job, but all helpers of one launch report to one address. */
static const char *control_port(const struct rank_holder *helper)
{
    for (size_t i = 1; i + 1 < helper->arguments.count; i++)
        if (text_equal(helper->arguments.at[i], "--control-port") &&
            known_object_is(helper->name, KNOWN_LAUNCHER_PROXY))
            return helper->arguments.at[i + 1];
    return NULL;
}

/* torchrun's id is "none" unless it was given one, or runs standalone. */
static const char *job_of(struct arena *arena, const struct birth *it, int source)
{
    const char *job =
        source == SLURM ? step_of(arena, it) : value(it->process, sources[source].job);
    job = text_equal(job, "none") ? NULL : job;
    job = job ? job : new_value(it, sources[PMIX].job);
    job = job ? job : new_value(it, sources[PALS].job);
    job = job ? job : step_of(arena, it);
    return job ? job : control_port(it->parent);
}

/* A launcher that offers a protocol goes by that protocol's name. */
static struct rank rank_of_source(struct arena *arena, const struct birth *it, int source)
{
    struct rank rank = read_source(&it->process->environment, source);
    if (is_job_shell(it, source, rank))
        return (struct rank){0};
    for (int protocol = source; protocol--;)
        if (offers(it, rank, protocol)) {
            rank.launcher = sources[protocol].name;
            rank.size = rank.size ? rank.size : read_new(it, protocol).size;
        }
    rank.job = job_of(arena, it, source);
    return rank;
}

/* A wrapper script may copy its rank into the variables of another launcher. */
bool rank_variables_may_inherit(const struct rank_holder *process, const struct rank_holder *parent)
{
    const struct birth it = {process, parent};
    return daemons_source(&it) == SOURCES &&
           (innermost_source(&it) == SOURCES || known_object_is(parent->name, KNOWN_SHELL));
}

/* Its variables still tell its parent's rank. `source` is the new one among them, or SOURCES. */
static bool inherits(const struct birth *it, int source)
{
    const struct rank_holder *process = it->process, *parent = it->parent;
    struct rank task = read_source(&process->environment, SLURM);
    if (process->has_terminal && !parent->has_terminal && agree(task, parent->rank) &&
        is_slurm_shell(it, task))
        return false;
    for (int kept = 0; kept < SOURCES; kept++)
        if ((source == SOURCES || kept == source) &&
            agree(read_source(&process->environment, kept), parent->rank))
            return rank_variables_may_inherit(process, parent);
    return false;
}

struct rank rank_variables_decide(struct arena *arena, const struct rank_holder *process,
                                  const struct rank_holder *parent)
{
    const struct birth it = {process, parent};
    if (known_object(process->name)->rank_variables)
        return (struct rank){0};
    int source = daemons_source(&it);
    source = source < SOURCES ? source : innermost_source(&it);
    if (inherits(&it, source))
        return parent->rank;
    return source < SOURCES ? rank_of_source(arena, &it, source) : (struct rank){0};
}
