/* Joins the tracer's evidence to the loader's. */
#include "diagnose/loading.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/root_file.h"
#include "base/text.h"
#include "elf/image.h"
#include "host/locate.h"
#include "load/annotate.h"
#include "load/load.h"
#include "model/wire.h"
#include "rules/blame.h"
#include "trace/replay.h"

/* A script may start thousands of programs that all fail alike. */
enum { FIX_SEARCHES_PER_RUN = 6 };

static int64_t own_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) || limit.rlim_cur > INT64_MAX ? -1 : (int64_t)limit.rlim_cur;
}

static struct process unstarted_process(struct session *session)
{
    struct arena *arena = session->arena;
    const char *directory = file_real_path(arena, ".");
    struct process process = {
        .path = path_from(arena, directory, session->request.path),
        .directory = directory,
        .arguments = session->options.operands,
        .private_environment = strings_of(arena, environ),
        .limits = {own_limit(RLIMIT_STACK), own_limit(RLIMIT_AS), own_limit(RLIMIT_DATA)},
        .outcome.exit_code = -1,
    };
    load_resolve(arena, &process);
    AUTO_BINARY(binary);
    if (binary_open(&binary, process.path, process.root))
        image_describe(arena, &binary, &process.image, NULL);
    return process;
}

struct process loading_unstarted(struct session *session)
{
    struct process process = unstarted_process(session);
    annotate_process(session->arena, &process);
    vec_each (choice, &process.loading.choices)
        if (choice->file.path)
            vec_add(session->arena, &process.objects, {.path = choice->file.path});
    return process;
}

/* The one place where judging decides what is collected: the costly details are for the obstacle
 * that the rules will blame. A prediction has no failure to go by, and explains its first. */
static void complete_blamed(struct load *load, const struct process *process)
{
    const struct obstacles *obstacles = &process->loading.obstacles;
    const struct obstacle *blamed = blame_obstacle(process, !process->pid && !process->exec_error);
    if (blamed || (obstacles->count && !process->pid))
        load_complete(load, blamed ? blamed : obstacles->at);
    const struct obstacle *earlier = blame_earlier_name(process, blamed);
    if (earlier)
        load_complete(load, earlier);
}

bool loading_predict(struct session *session, struct error *error)
{
    struct arena *arena = session->arena;
    struct evidence *evidence = &session->report.evidence;
    struct process process = unstarted_process(session);
    if (root_access(process.root, process.path, R_OK) && errno == EACCES &&
        root_access(process.root, process.path, X_OK) == 0)
        return error_set(error, "cannot read %s, so nothing can be predicted", process.path);
    if (process.script)
        vec_add(arena, &process.unseen,
                "the programs that the script starts: only its interpreter was checked");
    struct load load;
    load_predict(&load, arena, &process, session_wants_details(session));
    complete_blamed(&load, &process);
    load_finish(&load);
    vec_add(arena, &evidence->processes, process);
    evidence->outcome = process.outcome;
    return true;
}

static bool deserves_fix_search(const struct evidence *evidence, const struct process *process)
{
    size_t sought = 0;
    if (!outcome_failed(&evidence->outcome))
        return false;
    for (const struct process *it = evidence->processes.at;
         it < process && sought < FIX_SEARCHES_PER_RUN; it++)
        sought += it->loading.obstacles.count > 0;
    return sought < FIX_SEARCHES_PER_RUN || process->pid == evidence->pid;
}

/* The real loader's search matters only where it ended without a file. */
static void replay_search(struct session *session, struct process *process)
{
    const char *message = process->loading.loader_message;
    bool searched = !message || strstr(message, "error while loading shared libraries");
    if (process->outcome.stage != STAGE_LOAD || process->outcome.ending != ENDING_EXIT ||
        process->audit.count ||
        !(searched || session_wants_details(session) || session->options.collect_folder))
        return;
    const char *module = locate_part(session->arena, "preload", AUDIT_MODULE_NAME);
    if (module)
        trace_replay(session->arena, module, process);
}

void loading_examine(struct session *session, struct evidence *evidence, struct process *process)
{
    if (evidence->mode == MODE_NO_RUN)
        return;
    bool failed = outcome_failed(&process->outcome);
    if (session_wants_details(session) ||
        (failed && process->objects.count &&
         (outcome_failed(&evidence->outcome) || process->fault.signal)))
        annotate_process(session->arena, process);
    if (!failed)
        return;
    bool search_fix = deserves_fix_search(evidence, process);
    if (search_fix)
        replay_search(session, process);
    struct load load;
    load_detect(&load, session->arena, process, &evidence->processes);
    if (search_fix)
        complete_blamed(&load, process);
    load_finish(&load);
}
