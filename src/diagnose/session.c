/* What several stages ask of a session. */
#include "diagnose/session.h"

#include <unistd.h>

#include "base/progress_line.h"
#include "base/text.h"
#include "host/cuda_tool.h"
#include "host/locate.h"
#include "model/starter_wire.h"
#include "model/wire.h"

static const char *starter_if_needed(struct arena *arena)
{
    struct strings environment = strings_of(arena, environ);
    return cuda_tool_is_preloaded(&environment) ? locate_part(arena, "cuda", STARTER_NAME) : NULL;
}

struct trace_request session_request(struct session *session, const char *path, char *const *argv)
{
    return (struct trace_request){.path = path,
                                  .argv = argv,
                                  .environment = environ,
                                  .follow = true,
                                  .starter = starter_if_needed(session->arena),
                                  .preload_module =
                                      locate_part(session->arena, "preload", PRELOAD_MODULE_NAME)};
}

bool session_wants_details(const struct session *session)
{
    const struct session_options *options = &session->options;
    return options->json || options->timeline || options->verbose || options->constructors ||
           options->tree;
}

bool session_reads_reports(const struct session *session)
{
    return session->options.mode == MODE_MERGED || session->options.mode == MODE_COMPARED;
}

bool session_has_command(const struct session *session)
{
    return !session_reads_reports(session) && session->options.mode != MODE_SCAN &&
           session->options.mode != MODE_CORE;
}

void session_run_worker(struct session *session, struct evidence *evidence, struct worker *worker)
{
    worker->arena = session->arena;
    worker->hurried = evidence->interrupted || evidence->outcome.ending == ENDING_TIMEOUT;
    worker_run(worker);
    strings_append(session->arena, &evidence->unseen, &worker->left_out);
}

bool session_shows_progress(const struct session *session)
{
    const struct session_options *options = &session->options;
    return (options->full_probe || options->mode == MODE_SCAN) && !options->quiet &&
           progress_line_can_be_shown();
}

struct collection {
    void (*collect)(struct session *session, struct evidence *evidence);
    struct session *session;
    struct evidence *evidence, collected;
};

static void collect_step(struct arena *arena, void *state)
{
    (void)arena;
    struct collection *collection = state;
    collection->collect(collection->session, collection->evidence);
    collection->collected = *collection->evidence;
}

const char *session_collect(struct session *session, struct evidence *evidence,
                            const struct worker_part *whole,
                            void (*collect)(struct session *session, struct evidence *evidence))
{
    struct collection collection = {collect, session, evidence, *evidence};
    struct worker worker = {.step = collect_step,
                            .state = &collection,
                            .state_size = sizeof collection,
                            .whole = whole,
                            .kept_fd = session_shows_progress(session) ? STDERR_FILENO : 0};
    session_run_worker(session, &collection.collected, &worker);
    *evidence = collection.collected;
    return worker.trouble;
}
