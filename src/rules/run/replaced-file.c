/* A running process whose files have changed under it, or a core whose files have changed since. */
#include "base/text.h"
#include "rules/writers.h"

enum { FILE_LIMIT = 10 };

static void describe_object(struct context *it, const struct object *object)
{
    bool deleted = object->on_disk == DISK_DELETED;
    if (!it->process->core.path)
        add_evidence(it, "%s has been %s.", object->path, deleted ? "deleted" : "replaced");
    else if (object->on_disk == DISK_UNPROVED)
        add_evidence(it,
                     "The file for %s fits the core but is newer, and the core has no build id to "
                     "tell a copy from a rebuild.",
                     object->path);
    else if (object->build_id)
        add_evidence(it, "%s %s: the core has build id %s.", object->path,
                     deleted ? "is missing" : "has been rebuilt or replaced", object->build_id);
    else
        add_evidence(it, "%s %s. The core has no build id for it.", object->path,
                     deleted ? "is missing" : "has changed");
}

static bool describe_core(struct context *it, size_t count, size_t unproved)
{
    const char *other = it->process->core.other_program;
    if (other)
        add_evidence(it, "%s is not the build that dumped this core, and was not used.", other);
    if (!count) {
        set_summary(it, "the core is of %s, not of %s", brief(it, it->process->path),
                    brief(it, other));
        add_fix(it, "leave PROGRAM out: the core names it");
        return other != NULL;
    }
    set_summary(it, "%zu file%s that the core's process had loaded %s", count, text_plural(count),
                unproved
                    ? (unproved < count ? "are missing, changed or newer" : "may have been rebuilt")
                : count == 1 ? "is missing or changed"
                             : "are missing or changed");
    add_caveat(it,
               "Frames in such a file have no names, and a backtrace ends there. So the verdict "
               "may be less exact than a live run's.");
    if (unproved)
        add_fix(it, "if what is newer was only copied or installed again: touch -- %s",
                text_quote(it->arena, it->process->core.path));
    add_fix(it,
            "put the files of that run beside the core, or give the program as PROGRAM, or read "
            "the core on the node or in the container where it ran");
    return true;
}

static bool passes_through(const struct frames *backtrace, const struct object *object)
{
    vec_each (frame, backtrace)
        if (text_equal(frame->object, object->path))
            return true;
    return false;
}

/* Whole trees are copied and mounted, so a file's age alone matters only where it costs names. */
static bool is_worth_naming(const struct process *process, const struct object *object)
{
    if (object->on_disk != DISK_UNPROVED)
        return object->on_disk != DISK_UNCHANGED;
    vec_each (group, &process->snapshot.threads)
        if (passes_through(&group->backtrace, object))
            return true;
    return passes_through(&process->backtrace, object);
}

static bool check(struct context *it)
{
    size_t count = 0, unproved = 0;
    vec_each (object, &it->process->objects) {
        if (!is_worth_naming(it->process, object))
            continue;
        unproved += object->on_disk == DISK_UNPROVED;
        if (count++ >= FILE_LIMIT)
            continue;
        it->finding.subject = count == 1 ? object->path : it->finding.subject;
        describe_object(it, object);
    }
    if (it->process->core.path)
        return describe_core(it, count, unproved);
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
                   "plug-in that it loads later may not match.\n"
                   "Under --core: a file is missing, or its build id is not the one in the core. "
                   "Without a build id, it differs from what the core holds of it, or is in the "
                   "backtrace and may have been rebuilt since. "
                   "Nothing is taken from it, since its names and code would be wrong.",
};
