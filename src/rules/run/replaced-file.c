/* A running process whose files have changed under it. */
#include "base/text.h"
#include "rules/writers.h"

enum { FILE_LIMIT = 10 };

static bool check(struct context *it)
{
    size_t count = 0;
    vec_each (object, &it->process->objects) {
        if (object->on_disk == DISK_UNCHANGED || count++ >= FILE_LIMIT)
            continue;
        it->finding.subject = count == 1 ? object->path : it->finding.subject;
        add_evidence(it, "%s has been %s.", object->path,
                     object->on_disk == DISK_DELETED ? "deleted" : "replaced");
    }
    set_summary(it, "it still uses %zu file%s that changed on disk after being loaded", count,
                text_plural(count));
    add_fix(it, "restart it to use what is on disk now");
    return count > 0;
}

const struct rule rule_replaced_file = {
    .id = "replaced-file",
    .check = check,
    .questions = ASK_WARNING,
    .precedence = PRECEDENCE_UNSPECIFIC,
    .actor = ACTOR_USER,
    .summary = "a loaded file was deleted or replaced",
    .explanation = "A rebuild or an upgrade changed the program or a library while the process was "
                   "running. It keeps the old contents, so a new run may behave differently, and a "
                   "plug-in that it loads later may not match.",
};
