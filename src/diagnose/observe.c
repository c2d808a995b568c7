/* Each mode has its own source of processes. The later stages treat them all alike. */
#include "diagnose/observe.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "diagnose/complete.h"
#include "diagnose/core.h"
#include "diagnose/loading.h"
#include "diagnose/mpi.h"
#include "diagnose/program.h"
#include "diagnose/start_record.h"
#include "host/locate.h"
#include "job/saved.h"
#include "linkmodes/link_modes.h"
#include "model/known_object.h"
#include "model/wire.h"
#include "trace/supervise.h"

enum { SECOND_LOOK_MS = 500 };

static void show_progress(const struct constructor *running)
{
    SCRATCH_ARENA(scratch);
    const char *line =
        arena_printf(&scratch, "cudiag: still starting, in constructor %s of %s",
                     constructor_words(&scratch, running), path_base(running->object));
    fprintf(stderr, "%s\n", text_printable(&scratch, line));
}

/* For the advice to run it inside a container. */
static void note_own_place(struct session *session, struct evidence *evidence)
{
    struct arena *arena = session->arena;
    const char *module = session->request.preload_module;
    bool has_container = false;
    vec_each (process, &evidence->processes)
        has_container |=
            process->root || process->is_privileged || process_is_container_runtime(process);
    if (!has_container || !(evidence->own_program = locate_self(arena)))
        return;
    evidence->own_folder = path_folder(arena, evidence->own_program);
    if (module && !path_is_within(module, evidence->own_folder))
        evidence->own_folder = path_folder(arena, evidence->own_folder);
}

static bool run_program(struct session *session, struct error *error)
{
    const struct session_options *options = &session->options;
    struct trace_request *request = &session->request;
    request->on_container_end = complete_at_container_end(session);
    request->no_calls = options->no_calls;
    request->build_ids = options->collect_folder != NULL;
    request->follow = !options->no_follow;
    request->stop_at_main = options->stop_at_main;
    request->timeout_ns = options->timeout_ns;
    request->kill_after_ns = options->kill_after_ns;
    if (options->audit &&
        !(request->audit_module = locate_part(session->arena, "preload", AUDIT_MODULE_NAME)))
        return error_set(error, "--audit needs " AUDIT_MODULE_NAME
                                ", which is missing from this installation");
    struct trace_request first = *request;
    bool may_rerun = options->try_fix || options->bisect;
    if (may_rerun)
        inputs_note(session->arena, &session->inputs, options->bisect);
    /* A launcher takes the closing of its socket for the rank's death, and kills us before we can
     * speak. */
    first.hand_over_descriptors = !may_rerun && !session->is_rank;
    first.stay_shielded = session->is_rank;
    first.hold_abort = mpi_can_pass_abort_on(session);
    first.progress =
        isatty(STDERR_FILENO) && !options->quiet && !session->is_rank ? show_progress : NULL;
    struct evidence *evidence = &session->report.evidence;
    struct start_record start;
    start_record_begin(&start, session, &first);
    bool ran = program_run(session->arena, &first, evidence, error);
    start_record_finish(&start);
    if (!ran)
        return false;
    note_own_place(session, evidence);
    /* As with any lost report: it must not hide the program's failure, nor end a job. */
    if (session->is_rank || outcome_failed(&evidence->outcome))
        must_have_set_status(outcome_status(&evidence->outcome));
    if (options->audit && outcome_failed(&evidence->outcome))
        vec_add(session->arena, &evidence->unseen,
                "whether it fails without --audit too: any rtld-audit module upsets static TLS");
    return true;
}

static void note_remote_ranks(struct arena *arena, struct evidence *evidence)
{
    vec_each (process, &evidence->processes)
        if (known_object_is(process->path, KNOWN_DAEMON_CLIENT)) {
            const char *job = strings_value(&process->private_environment, "SLURM_JOB_ID");
            vec_add(arena, &evidence->unseen,
                    arena_printf(arena,
                                 "the tasks of %s, which are a daemon's children; under Slurm, "
                                 "cudiag --job=%s sees them",
                                 path_base(process->path), job ? job : "ID"));
            return;
        }
}

static bool look_at_process(struct session *session, struct evidence *evidence, struct error *error)
{
    struct trace_request request = session_request(session, NULL, NULL);
    request.pid = session->options.pid;
    request.on_container_end = complete_at_container_end(session);
    request.wait = session->options.wait;
    request.other_pids = session->request.other_pids;
    if (!trace_run(session->arena, &request, evidence, error))
        return false;
    evidence->program =
        arena_printf(session->arena, "%s (pid %d)", evidence_top(evidence)->path, evidence->pid);
    if (!session->options.job)
        note_remote_ranks(session->arena, evidence);
    return true;
}

static bool is_same_place(const struct process *before, const struct process *after)
{
    const struct constructor *first = &before->culprit.constructor,
                             *second = &after->culprit.constructor;
    return before->objects.count == after->objects.count && first->offset == second->offset &&
           (!first->object || text_equal(first->object, second->object));
}

/* A process that is merely passing through its start-up is not stuck in it. */
static bool attach(struct session *session, struct error *error)
{
    struct evidence *evidence = &session->report.evidence, later = *evidence;
    bool is_starting = false;
    if (!look_at_process(session, evidence, error))
        return false;
    vec_each (process, &evidence->processes)
        is_starting |= process_is_starting(process) && process->snapshot.threads.count &&
                       !process->snapshot.obstacle;
    if (session->options.wait || !is_starting)
        return true;
    clock_sleep(SECOND_LOOK_MS * NS_PER_MS);
    const struct evidence earlier = *evidence;
    bool alive = look_at_process(session, &later, NULL);
    *evidence = alive ? later : earlier;
    vec_each (process, &evidence->processes) {
        const struct process *before = alive ? evidence_process(&earlier, process->pid) : NULL;
        process->snapshot.moving = !before || !is_same_place(before, process);
    }
    return true;
}

static bool predict(struct session *session, struct error *error)
{
    const char *node_report = session->options.node_report;
    if (node_report &&
        !(session->node = saved_load_node(session->arena, node_report, &session->report, error)))
        return false;
    return loading_predict(session, error);
}

bool observe(struct session *session, struct error *error)
{
    const struct session_options *options = &session->options;
    struct evidence *evidence = &session->report.evidence;
    evidence->mode = options->mode;
    evidence->outcome.exit_code = -1;
    evidence->program = session->request.argv ? options->operands.at[0] : NULL;
    evidence->host.time_ns = clock_wall_ns();
    switch (options->mode) {
    case MODE_NO_RUN:
        return predict(session, error);
    case MODE_ATTACH:
        return attach(session, error);
    case MODE_CORE:
        return core_observe(session, error);
    case MODE_PROBE:
        return true;
    case MODE_LINK_MODES:
        return link_modes_check(options->link_modes, options->link_folder, error) &&
               (!session->request.path || run_program(session, error));
    default:
        return run_program(session, error);
    }
}
