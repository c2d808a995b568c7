/* What several stages ask of a session. */
#include "diagnose/session.h"

#include <unistd.h>

#include "host/locate.h"
#include "model/wire.h"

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
    const struct session_options *options = &session->options;
    return options->json || options->timeline || options->verbose || options->constructors ||
           options->tree;
}

bool session_reads_reports(const struct session *session)
{
    return session->options.mode == MODE_MERGED || session->options.mode == MODE_COMPARED;
}
