/* The launcher ends the job soon after a rank fails, so the verdict goes first and the probe after.
 */
#include "cli/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cuda.h"
#include "host/node.h"
#include "host/rank.h"
#include "model/probe_wire.h"
#include "rules/judge.h"

static const char *expansion(struct arena *arena, const struct rank *rank, char letter)
{
    switch (letter) {
    case 'r':
        return arena_printf(arena, "%d", rank->number);
    case 'h':
        return path_base(node_name(arena));
    case 'p':
        return arena_printf(arena, "%d", getpid());
    default:
        return letter == '%' ? "%" : NULL;
    }
}

static const char *expand(struct arena *arena, const struct rank *rank, const char *path)
{
    for (const char *at = path ? strchr(path, '%') : NULL; at; at = strchr(at + 1, '%')) {
        const char *value = expansion(arena, rank, at[1]);
        if (value)
            return arena_printf(arena, "%.*s%s%s", (int)(at - path), path, value,
                                expand(arena, rank, at + 2));
    }
    return path;
}

void launcher_prepare(struct session *session)
{
    struct options *options = &session->options;
    struct strings environment = strings_of(session->arena, environ);
    struct rank rank = rank_from(session->arena, &environment);
    const char **paths[] = {&options->json_path, &options->text_path, &options->timeline_path,
                            &options->collect_folder};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        *paths[i] = expand(session->arena, &rank, *paths[i]);
    session->report.evidence.rank = rank;
    session->is_rank = rank.launcher && options->action == ACTION_RUN;
}

bool launcher_probe(struct session *session)
{
    struct evidence *evidence = &session->report.evidence;
    bool wanted = session->options.cuda == WHEN_ALWAYS;
    vec_each (process, &evidence->processes)
        wanted |= process->cuda.used && session->options.cuda == WHEN_AUTO;
    if (!session->is_rank || !wanted || !outcome_failed(&evidence->outcome) ||
        report_is_victim(&session->report) || !rank_claims_probe(&evidence->rank))
        return false;
    putenv(PROBE_SPARE_VARIABLE "=1");
    vec_each (process, &evidence->processes)
        if (process->private_environment.count)
            vec_add(session->arena, &process->private_environment, PROBE_SPARE_VARIABLE "=1");
    cuda_probe(session, evidence);
    rules_judge(session->arena, &session->report);
    return evidence->probe.attempted;
}
