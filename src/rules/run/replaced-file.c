/* A running process whose files have changed under it. */
#include "base/text.h"
#include "model/rule.h"

enum { FILE_LIMIT = 10 };

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    size_t count = 0;
    vec_each (object, &inquiry->process->objects) {
        if (object->on_disk == DISK_UNCHANGED || count++ >= FILE_LIMIT)
            continue;
        finding->subject = count == 1 ? object->path : finding->subject;
        finding_evidence(arena, finding, "%s has been %s.", object->path,
                         object->on_disk == DISK_DELETED ? "deleted" : "replaced");
    }
    finding_summary(arena, finding,
                    "it still uses %zu file%s that changed on disk after being loaded", count,
                    text_plural(count));
    finding_fix(arena, finding, "restart it to use what is on disk now");
    return count > 0;
}

const struct rule rule_replaced_file = {
    .id = "replaced-file",
    .rank = RANK_UNSPECIFIC,
    .summary = "a loaded file was deleted or replaced",
    .explanation = "A rebuild or an upgrade changed the program or a library while the process was "
                   "running. It keeps the old "
                   "contents, so a new run may behave differently, and a plug-in that it loads "
                   "later may not match.",
    .warn = warn,
};
