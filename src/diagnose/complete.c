/* A healthy run that nobody will read about pays for no names, trees or symbol tables. */
#include "diagnose/complete.h"

#include "diagnose/cuda.h"
#include "diagnose/for_node.h"
#include "diagnose/launcher.h"
#include "diagnose/loading.h"
#include "host/node.h"
#include "host/rank.h"
#include "host/variables.h"
#include "linkmodes/build.h"
#include "linkmodes/legacy.h"
#include "target/constructor_name.h"

static void examine_build(struct session *session, struct process *process)
{
    bool matters = process->pid == session->report.evidence.pid || process->image.has_device_code ||
                   outcome_failed(&process->outcome);
    legacy_find_callers(session->arena, process);
    if (session->options.verbose || (session->options.json && matters))
        build_describe(session->arena, process);
}

void complete_processes(struct session *session, struct evidence *evidence)
{
    struct arena *arena = session->arena;
    const struct session_options *options = &session->options;
    if (options->json || options->timeline || options->constructors)
        constructor_name_all(arena, &evidence->processes);
    vec_each (process, &evidence->processes) {
        process->environment = variables_safe_to_show(arena, &process->private_environment);
        process->rank = rank_from(arena, &process->private_environment);
        loading_examine(session, evidence, process);
        examine_build(session, process);
    }
    cuda_examine(session, evidence);
}

void complete_node(struct session *session)
{
    const struct session_options *options = &session->options;
    struct evidence *evidence = &session->report.evidence;
    bool saved = options->json || options->collect_folder;
    if (session->node)
        for_node_apply(session);
    launcher_await_own_signal(session);
    if (saved || options->verbose || options->redact)
        node_describe(session->arena, &evidence->host);
    else
        evidence->host.name = node_name(session->arena);
    if (saved)
        node_identify_objects(session->arena, &evidence->processes);
    if (session->is_rank)
        evidence->probe.reason = "under a launcher, it runs once for each node, after a failure";
    else
        cuda_probe(session, evidence);
}
