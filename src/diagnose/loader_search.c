/* A replay takes as many calls as the load did. Unless a report lists all of it, only the paths
 * that led to no library matter, and ranks that fail alike share those. */
#include "diagnose/loader_search.h"

#include <string.h>

#include "base/text.h"
#include "host/locate.h"
#include "model/wire.h"
#include "trace/replay.h"

enum { REPLAY_LIMIT_S = 30 };

static void replay(struct arena *arena, struct process *process)
{
    static const struct worker_part part = {.what = "the loader's own search, for ",
                                            .limit_s = REPLAY_LIMIT_S};
    const char *module = locate_part(arena, "preload", AUDIT_MODULE_NAME);
    if (module)
        WORKER_PART (&part, process->path)
            trace_replay(arena, module, process);
}

/* Those under which no library of that name was found. */
static struct strings paths_tried_in_vain(struct arena *arena, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct map opened = {0};
    struct strings paths = {0};
    vec_each (event, &process->audit)
        if (event->kind == AUDIT_OPEN && strchr(event->name, '/'))
            map_mark(&scratch, &opened, path_base(event->name));
    vec_each (event, &process->audit)
        if (event->kind == AUDIT_SEARCH && strchr(event->name, '/') &&
            !map_get(&opened, path_base(event->name)))
            vec_add(arena, &paths, event->name);
    return paths;
}

static void replay_once(struct session *session, struct process *process)
{
    const struct strings *variables = &process->private_environment;
    struct claim claim = claim_take(&session->searches,
                                    CLAIM_QUESTION("loader", process->path, process->directory,
                                                   process->loading.loader_message,
                                                   strings_last_value(variables, "LD_LIBRARY_PATH"),
                                                   strings_last_value(variables, "LD_PRELOAD")));
    vec_each (path, &claim.answer)
        vec_add(session->arena, &process->audit, {AUDIT_SEARCH, .name = *path});
    if (claim.is_answered)
        return;
    replay(session->arena, process);
    struct strings paths = paths_tried_in_vain(session->arena, process);
    claim_settle(&claim, &paths);
}

/* The search matters only where it ended without a file. */
void loader_search_replay(struct session *session, struct process *process)
{
    const char *message = process->loading.loader_message;
    bool searched = !message || strstr(message, "error while loading shared libraries");
    if (process->outcome.stage != STAGE_LOAD || process->outcome.ending != ENDING_EXIT ||
        process->audit.count)
        return;
    if (session_wants_details(session) || session->options.audit)
        replay(session->arena, process);
    else if (searched)
        replay_once(session, process);
}
