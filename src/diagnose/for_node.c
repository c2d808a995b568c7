/* Libraries are looked for on this machine: only glibc and the GPU are taken from the report. */
#include "diagnose/for_node.h"

#include <string.h>

#include "base/text.h"
#include "elf/versions.h"
#include "host/glibc.h"
#include "load/load_replay.h"

/* The model stops at the first obstacle, so what lies behind this one stays unknown. */
static void ignore_local_glibc(struct arena *arena, struct process *process)
{
    struct obstacles *obstacles = &process->loading.obstacles;
    const struct obstacle *first = obstacles->count ? obstacles->at : NULL;
    if (!first || first->kind != OBSTACLE_VERSION ||
        !(glibc_release_of(first->name) || text_starts(first->name, GLIBC_TAG_PREFIX)))
        return;
    vec_add(
        arena, &process->unseen,
        arena_printf(arena, "other versions and symbols: the glibc here lacks %s", first->name));
    obstacles->count = 0;
}

static void find_glibc_need(struct arena *arena, const struct process *process,
                            struct other_node *node)
{
    AUTO_LOAD_REPLAY(replay, arena, process);
    vec_each (object, &process->objects) {
        const struct library *file = glibc_object_travels(process, object)
                                         ? file_cache_get(&replay.files, object->path)
                                         : NULL;
        if (file)
            glibc_note_needs(arena, object->path, &file->versions, file->has_relr, node);
    }
}

void for_node_apply(struct session *session)
{
    struct arena *arena = session->arena;
    struct evidence *evidence = &session->report.evidence;
    struct other_node *other = &evidence->other_node;
    struct process *process = evidence->processes.at;
    vec_add(arena, &evidence->unseen,
            arena_printf(arena, "the files on %s: libraries were looked for on this machine",
                         other->name));
    if (!glibc_is_the_systems(process))
        return;
    if (!other->glibc) {
        vec_add(arena, &evidence->unseen,
                arena_printf(arena, "the glibc of %s, which its report lacks", other->name));
        return;
    }
    find_glibc_need(arena, process, other);
    if (other->tag_needed && !other->glibc_tags)
        vec_add(arena, &evidence->unseen,
                arena_printf(arena, "whether the glibc of %s has %s: save its report again",
                             other->name, other->tag_needed));
    ignore_local_glibc(arena, process);
}
