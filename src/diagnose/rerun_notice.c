/* The command is given as a subshell, so that pasting it leaves the user's own shell as it was. */
#include "diagnose/rerun_notice.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "report/json/mask/redact.h"

/* Masked as a fix in the report would be. */
static const char *shown(const struct session *session, const char *text)
{
    if (!session->options.redact)
        return text;
    struct report report = session->report;
    report.verdict.fix = (struct strings){.at = &text, .count = 1};
    return redact_report(session->arena, &report).verdict.fix.at[0];
}

static const char *command_words(const struct session *session)
{
    const struct strings *operands = &session->options.operands;
    struct strings words = {0};
    vec_add(session->arena, &words, shown(session, operands->at[0]));
    for (size_t i = 1; i < operands->count; i++)
        vec_add(session->arena, &words, session->options.redact ? "<argument>" : operands->at[i]);
    return text_command(session->arena, &words);
}

static const char *change_words(const struct session *session, const struct remedy *remedy)
{
    struct arena *arena = session->arena;
    struct strings commands = {0};
    vec_each (variable, &remedy->variables)
        vec_add(arena, &commands,
                arena_printf(arena, "%s %s", strchr(*variable, '=') ? "export" : "unset",
                             text_quote(arena, shown(session, *variable))));
    vec_each (limit, &remedy->limits)
        vec_add(arena, &commands,
                ulimit_command(arena, ulimit_of_resource(limit->resource), (int64_t)limit->value));
    return strings_join(arena, &commands, "; ");
}

void rerun_notice_print(const struct session *session, const struct remedy *remedy)
{
    static const char lead[] = "cudiag: --try-fix now runs the whole command again";
    const char *change = change_words(session, remedy), *command = command_words(session);
    /* The program must inherit the signals as they were. */
    sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_size = signal(SIGXFSZ, SIG_IGN);
    if (remedy->program)
        fprintf(stderr, "%s: %s\n  with this change for %s alone: %s\n", lead, command,
                text_quote(session->arena, shown(session, remedy->program)), change);
    else
        fprintf(stderr, "%s: (%s; %s)\n", lead, change, command);
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
}
