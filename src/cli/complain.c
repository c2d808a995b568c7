/* The line is masked as the report would be, and failing to write it ends nothing. */
#include "cli/complain.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "host/node.h"
#include "report/json/mask/redact.h"

static const char *masked(struct arena *arena, const struct session *session, const char *text)
{
    if (!session || !session->options.redact)
        return text;
    struct report report = {.evidence.start_error = text, .verdict_process = -1};
    const struct strings *command = &session->options.operands;
    if (command->count && !session_reads_reports(session))
        vec_add(arena, &report.evidence.processes, {.path = *command->at, .arguments = *command});
    node_describe(arena, &report.evidence.host);
    return redact_report(arena, &report).evidence.start_error;
}

static void write_line(struct arena *arena, const char *text)
{
    const char *line = arena_printf(arena, "cudiag: %s\n", text_printable(arena, text));
    /* The program must inherit these signals as they were. */
    sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_size = signal(SIGXFSZ, SIG_IGN);
    file_write_all(STDERR_FILENO, line, strlen(line));
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
}

void complain(const struct session *session, const struct error *error)
{
    SCRATCH_ARENA(scratch);
    write_line(&scratch, masked(&scratch, session, error->text));
}

void complain_and_go_on(const struct session *session, const struct error *error,
                        const char *consequence)
{
    SCRATCH_ARENA(scratch);
    const char *text = masked(&scratch, session, error->text);
    if (session->is_rank)
        text = arena_printf(&scratch, "rank %d on %s: warning: %s",
                            session->report.evidence.rank.number, node_name(&scratch), text);
    write_line(&scratch, consequence ? arena_printf(&scratch, "%s; %s", text, consequence) : text);
}
