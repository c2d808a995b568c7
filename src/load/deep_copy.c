/* An obstacle's files also get their real paths here, once the search has no more to add. */
#include "load/deep_copy.h"

#include "base/text.h"

static void duplicate_texts(struct arena *arena, const char **const *texts)
{
    for (; *texts; texts++)
        **texts = arena_strdup(arena, **texts);
}
#define DUPLICATE(arena, ...) duplicate_texts(arena, (const char **const[]){__VA_ARGS__, NULL})

struct strings deep_copy_strings(struct arena *arena, const struct strings *strings)
{
    struct strings kept = {0};
    vec_each (text, strings)
        vec_add(arena, &kept, arena_strdup(arena, *text));
    return kept;
}

struct copy deep_copy_file(struct arena *arena, const struct copy *copy)
{
    struct copy kept = *copy;
    DUPLICATE(arena, &kept.path, &kept.real_path, &kept.detail, &kept.owner, &kept.place);
    return kept;
}

static struct copy copy_with_real_path(struct arena *arena, const struct root *root,
                                       const struct copy *copy)
{
    struct copy kept = deep_copy_file(arena, copy);
    const char *real = kept.path ? root_real_path(arena, root, kept.path) : NULL;
    if (real && !text_equal(path_base(real), path_base(kept.path)))
        kept.real_path = real;
    return kept;
}

struct obstacle deep_copy_obstacle(struct arena *arena, const struct root *root,
                                   const struct obstacle *obstacle)
{
    struct obstacle kept = *obstacle;
    DUPLICATE(arena, &kept.name, &kept.version, &kept.library, &kept.message, &kept.attempt.request,
              &kept.attempt.caller);
    kept.chain = deep_copy_strings(arena, &obstacle->chain);
    kept.others = deep_copy_strings(arena, &obstacle->others);
    kept.searched = deep_copy_strings(arena, &obstacle->searched);
    kept.file = copy_with_real_path(arena, root, &obstacle->file);
    kept.copies = (struct copies){0};
    kept.clues = (struct clues){0};
    kept.changes = (struct changes){0};
    vec_each (copy, &obstacle->copies)
        vec_add(arena, &kept.copies, copy_with_real_path(arena, root, copy));
    vec_each (clue, &obstacle->clues)
        obstacle_note(arena, &kept, *clue);
    vec_each (change, &obstacle->changes) {
        struct change it = *change;
        DUPLICATE(arena, &it.variable, &it.value, &it.front, &it.back, &it.removed, &it.script,
                  &it.unsafe);
        vec_add(arena, &kept.changes, it);
    }
    return kept;
}
