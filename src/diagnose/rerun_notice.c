/* The command is given as a subshell, so that pasting it leaves the user's own shell as it was. */
#include "diagnose/rerun_notice.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "host/variables.h"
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

/* --bisect may have taken a private value from GOOD. */
static const char *variable_command(const struct session *session, const char *change)
{
    struct arena *arena = session->arena;
    const char *name = text_variable_name(arena, change), *equals = change + strlen(name);
    if (*equals && session->options.good_path && variable_is_private(name, equals + 1))
        return arena_printf(arena, "export %s=<$%s>", name, name);
    return arena_printf(arena, "%s %s", *equals ? "export" : "unset",
                        text_quote(arena, shown(session, change)));
}

static const char *change_words(const struct session *session, const struct remedy *remedy)
{
    struct arena *arena = session->arena;
    struct strings commands = {0};
    vec_each (variable, &remedy->variables)
        vec_add(arena, &commands, variable_command(session, *variable));
    vec_each (limit, &remedy->limits)
        vec_add(arena, &commands, soft_limit_command(arena, limit));
    return strings_join(arena, &commands, "; ");
}

/* The program must inherit the signals as they were. */
static void say(const char *text)
{
    sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN), on_size = signal(SIGXFSZ, SIG_IGN);
    fputs(text, stderr);
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
}

void rerun_notice_print(const struct session *session, const struct remedy *remedy)
{
    static const char lead[] = "cudiag: --try-fix now runs the whole command again";
    struct arena *arena = session->arena;
    const char *change = change_words(session, remedy), *command = command_words(session);
    if (remedy->program)
        say(arena_printf(arena, "%s: %s\n  with this change for %s alone: %s\n", lead, command,
                         text_quote(arena, shown(session, remedy->program)), change));
    else
        say(arena_printf(arena, "%s: (%s; %s)\n", lead, change, command));
}

void rerun_notice_bisect(const struct session *session, int most_runs)
{
    say(arena_printf(session->arena,
                     "cudiag: if the command fails, --bisect will run it many times (at most %d).\n"
                     "  Each run may rewrite its output files. Ctrl-C stops, and prints what is "
                     "known.\n",
                     most_runs));
}

static bool shows_progress(const struct session *session)
{
    return isatty(STDERR_FILENO) && !session->options.quiet;
}

void rerun_notice_trial(const struct session *session, const char *change)
{
    struct arena *arena = session->arena;
    if (shows_progress(session))
        say(arena_printf(
            arena, "cudiag: run %zu (%s): ", session->report.evidence.experiments.count + 1,
            text_equal(change, NO_CHANGE) ? "no change"
                                          : text_printable(arena, shown(session, change))));
}

void rerun_notice_result(const struct session *session, const struct experiment *experiment)
{
    if (shows_progress(session))
        say(arena_printf(session->arena, "%s\n",
                         experiment->result == RESULT_SAME ? "the same failure"
                                                           : experiment->ending));
}
