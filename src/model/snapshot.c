/* The wording that the rule and the report share. */
#include "model/snapshot.h"

#include "base/text.h"

const char *thread_group_words(struct arena *arena, const struct thread_group *group)
{
    const char *name = group->name ? group->name : "unnamed";
    const char *who =
        group->count == 1
            ? arena_printf(arena, "thread %d (%s) is", group->thread, name)
            : arena_printf(arena, "%d threads like %d (%s) are", group->count, group->thread, name);
    switch (group->activity) {
    case ACTIVITY_BLOCKED:
        return arena_printf(arena, "%s blocked in %s", who,
                            group->system_call ? group->system_call : "the kernel");
    case ACTIVITY_RUNNING:
        return arena_printf(arena, "%s spinning or computing, with %s of CPU time used", who,
                            text_duration(arena, group->cpu_ns));
    case ACTIVITY_STOPPED:
        return arena_printf(arena, "%s stopped by a signal or a debugger", who);
    default:
        return arena_printf(arena, "%s in an unknown state", who);
    }
}
