/* Through Slurm's own commands: its library changes with every release. */
#include "host/slurm.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc_file.h"
#include "base/spawn.h"
#include "base/text.h"

struct strings slurm_client_environment(struct arena *arena)
{
    static const char *const options[] = {"SLURM_", "SRUN_", "SQUEUE_", NULL};
    static const char *const kept[] = {"SLURM_CONF", "SLURM_JWT=", "SLURM_CLUSTERS=", NULL};
    struct strings environment = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_any(*variable, options) || text_starts_any(*variable, kept))
            vec_add(arena, &environment, *variable);
    return environment;
}

static struct strings lines_of(struct arena *arena, const char *text)
{
    struct strings all = text_split(arena, text, "\n"), lines = {0};
    vec_each (line, &all)
        if (**line)
            vec_add(arena, &lines, *line);
    return lines;
}

static bool ask(struct arena *arena, const char *const *command, int64_t deadline_ns,
                struct strings *lines, struct error *error)
{
    struct strings environment = slurm_client_environment(arena);
    struct capture output;
    if (!spawn_capture_begin((struct spawn){(char *const *)command,
                                            .environment = strings_array(arena, &environment)},
                             &output, error))
        return false;
    spawn_capture_end(arena, &output, deadline_ns);
    *lines = lines_of(arena, output.status ? output.errors : output.text);
    if (output.is_late)
        return error_set(error, "%s did not answer in time", *command);
    return !output.status ||
           error_set(error, "%s",
                     lines->count ? *vec_last(lines) : arena_printf(arena, "%s failed", *command));
}

/* Each line has an id, a state and the nodes. An array's last task has the array's own id. */
static struct strings fields_of_job(struct arena *arena, const char *name,
                                    const struct strings *lines)
{
    vec_each (line, lines) {
        struct strings fields = text_split(arena, *line, " ");
        if (fields.count == 3 && (lines->count == 1 || text_equal(*fields.at, name)))
            return fields;
    }
    return (struct strings){0};
}

bool slurm_find_job(struct arena *arena, const char *name, int64_t deadline_ns,
                    struct slurm_job *job, struct error *error)
{
    struct strings lines = {0};
    struct error cause;
    const char *const queue[] = {
        "squeue", "--noheader", "--states=all", "--format=%A %T %N", "--jobs", name, NULL};
    if (!ask(arena, queue, deadline_ns, &lines, &cause) && !strstr(cause.text, "Invalid job id"))
        return error_set(error, "cannot ask Slurm about job %s: %s", name, cause.text);
    struct strings fields = fields_of_job(arena, name, &lines);
    if (!fields.count)
        return error_set(error,
                         lines.count > 1 && !strstr(*vec_last(&lines), "Invalid job id")
                             ? "job %s has several parts: name one of them, as squeue does"
                             : "Slurm knows no job %s: it has finished, or the number is wrong",
                         name);
    if (!text_equal(fields.at[1], "RUNNING"))
        return error_set(error, "job %s is not running: its state is %s", name, fields.at[1]);
    job->id = fields.at[0];
    return ask(arena, (const char *const[]){"scontrol", "show", "hostnames", fields.at[2], NULL},
               deadline_ns, &job->nodes, &cause) ||
           error_set(error, "cannot list the nodes of job %s: %s", name, cause.text);
}

static bool is_of_job(const struct strings *environment, const char *id)
{
    return text_equal(strings_value(environment, "SLURM_JOB_ID"), id);
}

/* A task may have cleared its variables, and an orphan has lost its slurmstepd. */
static bool is_first_of_job(struct arena *arena, int pid, const struct strings *environment,
                            const char *id)
{
    int parent = proc_parent(pid);
    struct strings title = proc_list(arena, parent, "cmdline");
    if (title.count && text_starts(*title.at, arena_printf(arena, "slurmstepd: [%s.", id)))
        return !text_ends(*title.at, ".extern]") || is_of_job(environment, id);
    struct strings parents = proc_list(arena, parent, "environ");
    return is_of_job(environment, id) && strings_value(environment, "SLURMD_NODENAME") &&
           !is_of_job(&parents, id);
}

/* An MPI's launcher may hand its own node's variables to ranks elsewhere, so only the first process
 * of each line of descent is asked for its node. Several slurmd can share one host. */
struct numbers slurm_first_processes(struct arena *arena, const char *id, const char *node,
                                     const char *marker)
{
    struct numbers all = file_list_numbers(arena, "/proc"), first = {0};
    vec_each (pid, &all) {
        SCRATCH_ARENA(scratch);
        struct strings own = proc_list(&scratch, *pid, "environ");
        const char *its_node = strings_value(&own, "SLURMD_NODENAME");
        if (!strings_value(&own, marker) && (!its_node || text_equal(its_node, node)) &&
            is_first_of_job(&scratch, *pid, &own, id))
            vec_add(arena, &first, *pid);
    }
    return first;
}
