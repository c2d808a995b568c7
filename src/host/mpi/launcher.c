/* A launcher's variables tell what it offers, and only its file tells its release. */
#include "host/mpi/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/proc_file.h"
#include "base/text.h"
#include "host/mpi/identify.h"
#include "model/known_object.h"

enum { MOST_ANCESTORS = 64 };

static bool starts_ranks(const char *path)
{
    return known_object_is(path, KNOWN_LAUNCHER) || known_object(path)->rank_variables;
}

/* torchrun numbers its workers too, and offers them no MPI. */
static bool is_rank_for_mpi(const struct process *process)
{
    return process->rank.launcher && !text_equal(process->rank.launcher, "torchrun");
}

/* What a rank runs after its own MPI_Init is a job of its own. */
static bool is_child_of_mpi_process(const struct processes *run, const struct process *process)
{
    while ((process = process_starter(run, process)) && !starts_ranks(process->path))
        if (process->mpi.init_ns)
            return true;
    return false;
}

/* A launcher serves one MPI_Init for each rank, so a later step of the rank's script is alone. */
static bool follows_parallel_step(const struct processes *run, const struct process *process)
{
    for (const struct process *earlier = run->at; earlier < process; earlier++)
        if (earlier->mpi.world_size > 1 && earlier->rank.number == process->rank.number &&
            rank_in_same_launch(&earlier->rank, &process->rank))
            return true;
    return false;
}

const struct process *mpi_find_launch(const struct processes *run, struct process *process)
{
    const struct process *rank = process;
    while (rank && !rank->rank.launcher)
        rank = process_starter(run, rank);
    if (!rank || !is_rank_for_mpi(rank) || is_child_of_mpi_process(run, process) ||
        (process->mpi.world_size == 1 && process->rank.job && follows_parallel_step(run, process)))
        return NULL;
    process->mpi.launch.size = rank->rank.size;
    process->mpi.launch.rank = rank->rank.number;
    process->mpi.launch.dropped_by = rank == process ? NULL : process_name(rank);
    return rank;
}

static struct strings mapped_files(struct arena *arena, int pid)
{
    const char *maps = proc_text(arena, pid, "maps");
    struct strings lines = text_split(arena, maps ? maps : "", "\n"), files = {0};
    vec_each (line, &lines)
        if (strchr(*line, '/'))
            vec_add(arena, &files, strchr(*line, '/'));
    return files;
}

static const char *program_of(struct arena *arena, int pid)
{
    return proc_link(arena, pid, "exe");
}

static struct mpi_software identify_live(struct arena *arena, int pid)
{
    SCRATCH_ARENA(scratch);
    const struct root root = {.folder = proc_path(&scratch, pid, "root")};
    struct strings objects = mapped_files(&scratch, pid);
    const char *path = program_of(arena, pid);
    return path ? mpi_identify_launcher(arena, &root, path, &objects) : (struct mpi_software){0};
}

/* The program of another user, such as slurmstepd, shows its name only. */
static struct mpi_software find_outside(struct arena *arena, int pid)
{
    SCRATCH_ARENA(scratch);
    for (int depth = 0; pid > 0 && depth < MOST_ANCESTORS; depth++) {
        const char *path = program_of(&scratch, pid);
        int parent = proc_parent(pid);
        if (known_object_is(path, KNOWN_LAUNCHER_PROXY) &&
            known_object_is(program_of(&scratch, parent), KNOWN_LAUNCHER))
            return identify_live(arena, parent);
        if (starts_ranks(path))
            return identify_live(arena, pid);
        if (text_starts(proc_text(&scratch, pid, "comm"), "slurmstepd"))
            return (struct mpi_software){.family = SLURM_NAME};
        pid = parent;
    }
    return (struct mpi_software){0};
}

static struct mpi_software identify_in_run(struct arena *arena, const struct process *launcher)
{
    SCRATCH_ARENA(scratch);
    struct strings objects = {0};
    vec_each (object, &launcher->objects)
        vec_add(&scratch, &objects, object->path);
    return mpi_identify_launcher(arena, launcher->root, launcher->path, &objects);
}

struct mpi_software mpi_find_launcher(struct arena *arena, const struct processes *run,
                                      const struct process *rank, int outside)
{
    const struct process *nearest = NULL;
    for (const struct process *above = rank; (above = process_starter(run, above));) {
        if (known_object_is(above->path, KNOWN_LAUNCHER))
            return identify_in_run(arena, above);
        if (!nearest && starts_ranks(above->path))
            nearest = above;
    }
    return nearest ? identify_in_run(arena, nearest) : find_outside(arena, outside);
}

/* HOST:PORT, or for PMIx NAMESPACE.RANK;tcp4://ADDRESS:PORT */
static int port_in(const struct strings *environment)
{
    const char *address = strings_value(environment, "PMI_PORT");
    vec_each (variable, environment)
        if (!address && text_starts(*variable, "PMIX_SERVER_URI") && strstr(*variable, ";tcp"))
            address = *variable;
    const char *colon = address ? strrchr(address, ':') : NULL;
    return colon ? (uint16_t)strtol(colon + 1, NULL, 10) : 0;
}

static const char *family_in(const struct process *rank, const char *path)
{
    const struct strings *environment = &rank->private_environment;
    if (text_starts(path ? path_base(path) : NULL, "slurmstepd"))
        return SLURM_NAME;
    if (strings_value(environment, "OMPI_COMM_WORLD_RANK"))
        return OPEN_MPI_NAME;
    if (text_starts(rank->rank.launcher, "PMI"))
        return !path && strings_value(environment, "SLURM_MPI_TYPE") ? SLURM_NAME : NULL;
    return rank->rank.launcher;
}

void mpi_read_offer(struct arena *arena, const struct process *rank, struct mpi_use *mpi)
{
    const struct strings *environment = &rank->private_environment;
    struct mpi_software *launcher = &mpi->launcher;
    launcher->protocols = (struct strings){0};
    if (!launcher->family)
        launcher->family = family_in(rank, launcher->path);
    /* From release 5 on, its launcher is PRRTE, which has releases of its own. */
    if (!launcher->release && text_equal(launcher->family, OPEN_MPI_NAME))
        launcher->release = strings_value(environment, "OMPI_VERSION");
    /* Hydra and Slurm's pmi2 answer in the version that the client asks for. */
    if (strings_value(environment, "PMI_FD") || strings_value(environment, "PMI_PORT")) {
        vec_add(arena, &launcher->protocols, PMI_1);
        if (!text_equal(launcher->family, "Flux"))
            vec_add(arena, &launcher->protocols, PMI_2);
    }
    if (strings_value(environment, "PMIX_NAMESPACE"))
        vec_add(arena, &launcher->protocols, PMI_X);
    mpi->launch.port = port_in(environment);
}
