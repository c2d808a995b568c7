/* This node's CPU, limits, GPUs and variables are not the job's, so none of them is looked at. */
#include "diagnose/core.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "crash/core/postmortem.h"
#include "host/locate.h"
#include "host/node.h"
#include "host/rank.h"
#include "host/rank_variables.h"
#include "host/variables.h"
#include "target/core/variables.h"

struct reading {
    struct postmortem postmortem;
    bool succeeded;
    struct error error;
};

static void read_core(struct arena *arena, void *state)
{
    struct reading *reading = state;
    reading->succeeded = postmortem_examine(arena, &reading->postmortem, &reading->error);
}

/* As gdb does: here first, then on PATH. */
static bool find_program(struct session *session, const char **path, struct error *error)
{
    const struct strings *operands = &session->options.operands;
    if (!operands->count)
        return true;
    const char *name = *operands->at;
    *path = access(name, F_OK) == 0 ? name : locate_program(session->arena, name, getenv("PATH"));
    return *path || error_set(error, "%s: not found; without PROGRAM, the core names it", name);
}

/* --redact needs a user and a home: the job's, or else those of the paths here. */
static void describe_job(struct session *session, struct process *process)
{
    struct arena *arena = session->arena;
    struct evidence *evidence = &session->report.evidence;
    struct host *host = &evidence->host;
    const struct strings *variables = &process->private_environment;
    const char *user = strings_value(variables, "USER"), *home = strings_value(variables, "HOME");
    host->name = strings_value(variables, "SLURMD_NODENAME");
    host->user = user ? user : node_user(arena);
    host->home = home ? home : getenv("HOME");
    vec_each (variable, variables)
        if (!core_variable_is_argument(*variable))
            vec_add(arena, &host->variable_names, text_variable_name(arena, *variable));
        else if (session->options.redact && !text_starts(*variable, "0="))
            vec_add(arena, &evidence->other_arguments, strchr(*variable, '=') + 1);
    process->environment = variables_safe_to_show(arena, variables);
    const struct rank_holder holder = {process->pid, process->path, .environment = *variables};
    evidence->rank = process->rank =
        rank_variables_exist(variables)
            ? rank_variables_decide(arena, &holder,
                                    &(struct rank_holder){.pid = process->parent_pid})
            : (struct rank){0};
    evidence->scheduler = rank_scheduler(variables);
}

bool core_observe(struct session *session, struct error *error)
{
    static const struct worker_part whole = {.what = "the core", .limit_s = 120};
    struct evidence *evidence = &session->report.evidence;
    const char *path = session->options.core_path;
    AUTO_CLOSE int fd = file_open(path);
    struct reading reading = {.postmortem = {.fd = fd, .path = path}};
    struct worker worker = {.step = read_core,
                            .state = &reading,
                            .state_size = sizeof reading,
                            .whole = &whole,
                            .kept_fd = fd};
    if (fd < 0)
        return error_set(error, "cannot read %s: %m", path);
    if (!find_program(session, &reading.postmortem.program, error))
        return false;
    session_run_worker(session, evidence, &worker);
    if (worker.trouble)
        return error_set(error, "cannot read %s: %s", path, worker.trouble);
    if (!reading.succeeded)
        return error_set(error, "%s", reading.error.text);
    struct process *process = &reading.postmortem.process;
    describe_job(session, process);
    evidence->program = process->path;
    evidence->pid = process->pid;
    evidence->outcome = process->outcome;
    evidence->host.time_ns = reading.postmortem.time_ns;
    evidence->probe.reason = "a core may come from another node";
    vec_add(session->arena, &evidence->processes, *process);
    return true;
}
