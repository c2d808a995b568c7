/* Says of each object who asked for it, which rule found it, and what it shadows. */
#include <string.h>

#include "base/text.h"
#include "ldso/search.h"
#include "load/annotate.h"
#include "load/deep_copy.h"
#include "load/load_replay.h"
#include "load/loading.h"

static bool was_opened(const struct node *node)
{
    return node->parent && node->root == node;
}

static const char *found_by(const struct node *node, bool opened_later)
{
    if (node->adopted)
        return opened_later ? "dlopen" : NULL;
    return was_opened(node) && node->file.source == SOURCE_PATH ? "dlopen"
                                                                : source_name(node->file.source);
}

static void describe(struct arena *arena, struct object *object, const struct node *node)
{
    if (node->parent && !node->adopted && !node_is_preloaded(node))
        object->needed_by = arena_strdup(arena, node->parent->file.path);
    object->found_by = found_by(node, object->opened_later);
}

static struct copies losers_of(struct arena *arena, struct link_map *link, const struct node *node)
{
    struct copies losers = {0};
    struct map seen = {0};
    if (!node->parent || node == link->interpreter || node->adopted ||
        (node->library && strchr(node->name, '/')))
        return losers;
    struct search search = search_all(link, node->parent, node->name);
    vec_each (hit, &search.hits) {
        const char *key = hit->library->identity ? hit->library->identity : hit->file.path;
        if (hit->library != node->library && map_mark(link->arena, &seen, key))
            vec_add(arena, &losers, deep_copy_copy(arena, &hit->file));
    }
    return losers;
}

static struct choice choice_of(struct arena *arena, struct link_map *link, const struct node *node)
{
    return (struct choice){.name = arena_strdup(arena, node->name),
                           .needed_by = node->parent ? (int)node->parent->index : -1,
                           .opened = was_opened(node),
                           .file = deep_copy_copy(arena, &node->file),
                           .losers = losers_of(arena, link, node)};
}

static void record_choices(struct arena *arena, struct loading *loading, struct link_map *link)
{
    vec_each (node, &link->nodes)
        vec_add(arena, &loading->choices, choice_of(arena, link, *node));
}

/* The last dlopen that found its file and failed even so. */
struct failure {
    struct arena *arena;
    const struct load_replay *replay;
    size_t first; /* the index that its first choice had */
    struct VEC(struct choice) choices;
};

static void note_failure(void *context, struct link_map *link, int call, size_t first)
{
    struct failure *failure = context;
    if (failure->replay->worked[call] || !link->nodes.at[first]->library)
        return;
    failure->first = first;
    failure->choices.count = 0;
    for (size_t i = first; i < link->nodes.count; i++)
        vec_add(failure->arena, &failure->choices,
                choice_of(failure->arena, link, link->nodes.at[i]));
    failure->choices.at->failed = true;
}

static void record_failure(struct loading *loading, const struct failure *failure)
{
    int shift = (int)(loading->choices.count - failure->first);
    vec_each (choice, &failure->choices) {
        choice->needed_by += choice->needed_by >= (int)failure->first ? shift : 0;
        vec_add(failure->arena, &loading->choices, *choice);
    }
}

void annotate_oddities(struct arena *arena, struct loading *loading, struct link_map *link)
{
    const struct copy *cache = &link->inputs.loader->cache.file;
    struct strings cycle = link_error_cycle(link);
    loading->cycle = deep_copy_strings(arena, &cycle);
    if (cache->flaw && cache->flaw != FLAW_ABSENT)
        loading->cache = deep_copy_copy(arena, cache);
}

void loading_annotate(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    if (process->loading.choices.count || process->exec_error || !load_replay_set_inputs(&replay))
        return;
    struct failure failure = {.arena = arena, .replay = &replay};
    struct observer observer = {note_failure, &failure};
    struct link_map *link =
        load_replay_follow(&replay, outcome_failed(&process->outcome) ? &observer : NULL);
    vec_each (object, &process->objects) {
        const struct node *node = object->path ? link_at(link, object->path) : NULL;
        if (node)
            describe(arena, object, node);
    }
    record_choices(arena, &process->loading, link);
    record_failure(&process->loading, &failure);
    annotate_oddities(arena, &process->loading, link);
}

void annotate_prediction(struct arena *arena, struct process *process, struct link_map *link,
                         bool with_choices)
{
    vec_each (node, &link->nodes) {
        if (!(*node)->library)
            continue;
        struct object *object = vec_push(arena, &process->objects);
        object->path = arena_strdup(arena, (*node)->file.path);
        object->preloaded = node_is_preloaded(*node);
        describe(arena, object, *node);
        if ((*node)->library->opaque)
            vec_add(arena, &process->unseen,
                    arena_printf(
                        arena,
                        "versions and symbols: %s is too large to read under this memory limit",
                        object->path));
    }
    annotate_oddities(arena, &process->loading, link);
    if (with_choices)
        record_choices(arena, &process->loading, link);
}
