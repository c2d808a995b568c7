/* A healthy run that nobody will read about pays for no names, trees or symbol tables. */
#include "diagnose/session.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "diagnose/cuda.h"
#include "diagnose/for_node.h"
#include "diagnose/launcher.h"
#include "diagnose/loading.h"
#include "host/locate.h"
#include "host/node.h"
#include "host/rank.h"
#include "host/variables.h"
#include "linkmodes/link_modes.h"
#include "model/wire.h"
#include "rules/judge.h"

enum { SECOND_LOOK_MS = 500 };

struct trace_request session_request(struct session *session, const char *path, char *const *argv)
{
    return (struct trace_request){.path = path,
                                  .argv = argv,
                                  .environment = environ,
                                  .follow = true,
                                  .preload_module =
                                      locate_part(session->arena, "preload", PRELOAD_MODULE_NAME)};
}

bool session_wants_details(const struct session *session)
{
    const struct options *options = &session->options;
    return options->json_path || options->timeline_path || options->verbose ||
           options->constructors || options->tree;
}

void session_collect(struct session *session, struct evidence *evidence)
{
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    if (options->json_path || options->timeline_path || options->constructors)
        trace_name_constructors(arena, &evidence->processes);
    vec_each (process, &evidence->processes) {
        process->environment = variables_safe_to_show(arena, &process->private_environment);
        process->rank = rank_from(arena, &process->private_environment);
        loading_examine(session, evidence, process);
        link_modes_examine(session, process);
    }
    cuda_examine(session, evidence);
}

bool session_observe(struct session *session, const struct trace_request *request,
                     struct evidence *evidence, struct error *error)
{
    if (!trace_run(session->arena, request, evidence, error))
        return false;
    session_collect(session, evidence);
    return true;
}

/* One line for each slow constructor: the program is writing to this terminal too. */
static void show_progress(const struct constructor *running, void *shown_start_ns)
{
    SCRATCH_ARENA(scratch);
    if (*(int64_t *)shown_start_ns == running->start_ns)
        return;
    *(int64_t *)shown_start_ns = running->start_ns;
    const char *line =
        arena_printf(&scratch, "cudiag: still starting, in constructor %s of %s",
                     constructor_words(&scratch, running), path_base(running->object));
    fprintf(stderr, "%s\n", text_printable(&scratch, line));
}

static bool run_program(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    struct trace_request *request = &session->request;
    request->follow = !options->no_follow;
    request->stop_at_main = options->stop_at_main;
    request->timeout_ns = options->timeout_ns;
    if (options->audit &&
        !(request->audit_module = locate_part(session->arena, "preload", AUDIT_MODULE_NAME)))
        return error_set(error, "--audit needs " AUDIT_MODULE_NAME
                                ", which is missing from this installation");
    struct trace_request first = *request;
    int64_t shown_start_ns = 0;
    /* A launcher takes the closing of its socket for the rank's death, and kills us before we can
     * speak. */
    first.hand_over_descriptors = !options->try_fix && !session->is_rank;
    first.stay_shielded = session->is_rank;
    first.progress =
        isatty(STDERR_FILENO) && !options->quiet && !session->is_rank ? show_progress : NULL;
    first.progress_context = &shown_start_ns;
    struct evidence *evidence = &session->report.evidence;
    if (!session_observe(session, &first, evidence, error))
        return false;
    if (options->audit && outcome_failed(&evidence->outcome))
        vec_add(session->arena, &evidence->unseen,
                "whether it fails without --audit too: any rtld-audit module upsets static TLS");
    return true;
}

static bool look_at_process(struct session *session, struct evidence *evidence, struct error *error)
{
    struct trace_request request = session_request(session, NULL, NULL);
    request.pid = session->options.pid;
    request.wait = session->options.wait;
    if (!trace_run(session->arena, &request, evidence, error))
        return false;
    evidence->program =
        arena_printf(session->arena, "%s (pid %d)", evidence_top(evidence)->path, evidence->pid);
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
    if (!look_at_process(session, evidence, error))
        return false;
    if (!session->options.wait && process_is_starting(evidence_top(evidence))) {
        clock_sleep(SECOND_LOOK_MS * NS_PER_MS);
        bool alive = look_at_process(session, &later, NULL);
        bool moving = !alive || !is_same_place(evidence_top(evidence), evidence_top(&later));
        *evidence = alive ? later : *evidence;
        evidence->processes.at[0].stall.moving = moving;
    }
    session_collect(session, evidence);
    return true;
}

static bool predict(struct session *session, struct error *error)
{
    if ((session->options.node_report && !for_node_load(session, error)) ||
        !loading_predict(session, error))
        return false;
    if (session->node)
        for_node_apply(session);
    return true;
}

static bool collect(struct session *session, struct error *error)
{
    struct evidence *evidence = &session->report.evidence;
    switch (session->options.action) {
    case ACTION_NO_RUN:
        evidence->mode = MODE_NO_RUN;
        return predict(session, error);
    case ACTION_ATTACH:
        evidence->mode = MODE_ATTACH;
        return attach(session, error);
    case ACTION_PROBE:
        evidence->mode = MODE_PROBE;
        return true;
    case ACTION_LINK_MODES:
        evidence->mode = MODE_LINK_MODES;
        return link_modes_check_options(session, error) &&
               (!session->request.path || run_program(session, error)) &&
               link_modes_run(session, error);
    default:
        return run_program(session, error);
    }
}

static void describe_node(struct session *session)
{
    const struct options *options = &session->options;
    struct evidence *evidence = &session->report.evidence;
    bool saved = options->json_path || options->collect_folder;
    if (saved || options->verbose || options->redact)
        node_describe(session->arena, &evidence->host);
    else
        evidence->host.name = node_name(session->arena);
    if (saved)
        node_identify_objects(session->arena, &evidence->processes);
}

bool session_diagnose(struct session *session, struct error *error)
{
    struct evidence *evidence = &session->report.evidence;
    evidence->outcome.exit_code = -1;
    evidence->program = session->request.path ? session->options.operands.at[0] : NULL;
    launcher_record_start(session);
    evidence->host.time_ns = clock_wall_ns();
    if (!collect(session, error))
        return false;
    launcher_await_own_signal(session);
    describe_node(session);
    if (session->is_rank)
        evidence->probe.reason = "under a launcher, it runs once for each node, after a failure";
    else
        cuda_probe(session, evidence);
    rules_judge(session->arena, &session->report);
    if (session->options.try_fix)
        loading_try_fix(session);
    return true;
}
