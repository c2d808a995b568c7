/* Holds the images against the process's limits, and says who lowered the one in the way. */
#include "load/image_size.h"

#include <sys/resource.h>

#include "base/demangle.h"
#include "ldso/limits.h"
#include "load/fix/path_origin.h"

static struct demand no_demand(const struct process *process)
{
    return (struct demand){.address_limit = process->limits.address_space,
                           .data_limit = process->limits.data};
}

/* The run began with our own limits. */
static bool exceeds(struct load_replay *replay, const struct demand *demand, bool refused,
                    struct obstacle *obstacle)
{
    struct rlimit own;
    if (!limits_exceeded(replay->arena, demand, refused, obstacle))
        return false;
    const struct clue *limit = obstacle_clue(obstacle, CLUE_LIMIT);
    if (limit && getrlimit((int)limit->amount, &own) == 0) {
        obstacle->ceiling_bytes = own.rlim_max == RLIM_INFINITY ? -1 : limits_clamp(own.rlim_max);
        if (replay->process->pid && (rlim_t)obstacle->allowed_bytes < own.rlim_cur)
            path_origin_limit(replay, obstacle, limit->subject);
    }
    return true;
}

static void describe(struct load_replay *replay, struct library *library, struct obstacle *obstacle)
{
    uint64_t size;
    const char *symbol =
        linkage_largest_data(file_cache_tables(&replay->files, library)->binary, &size);
    if (symbol && size >= library->layout.span / 16)
        obstacle_note(replay->arena, obstacle,
                      (struct clue){CLUE_LARGE_SYMBOL, demangle(replay->arena, symbol), NULL,
                                    limits_clamp(size)});
    obstacle->kind = OBSTACLE_SIZE;
    obstacle->file.size = limits_clamp(library->layout.span);
}

bool image_size_check_file(struct load_replay *replay, const char *path, bool refused,
                           struct obstacle *obstacle)
{
    struct demand demand = no_demand(replay->process);
    struct library *library = file_cache_get(&replay->files, path);
    limits_add_demand(&demand, library);
    refused = refused && library->layout.span >= LARGE_IMAGE;
    if (!exceeds(replay, &demand, refused, obstacle) && !refused)
        return false;
    obstacle->file.path = path;
    obstacle->chain = (struct strings){0};
    describe(replay, library, obstacle);
    return true;
}

bool image_size_check_link(struct load_replay *replay, struct link_map *link, bool refused,
                           struct obstacle *obstacle)
{
    struct demand demand = no_demand(replay->process);
    const struct dso *largest = link->program;
    vec_each (dso, &link->dsos) {
        if (!dso_is_sound(*dso))
            continue;
        limits_add_demand(&demand, (*dso)->library);
        largest = (*dso)->library->layout.span > largest->library->layout.span ? *dso : largest;
    }
    if (!exceeds(replay, &demand, refused, obstacle) &&
        !(refused && largest->library->layout.span >= LARGE_IMAGE))
        return false;
    obstacle->file = largest->file;
    obstacle->chain = link_chain(replay->arena, largest->parent);
    describe(replay, largest->library, obstacle);
    return true;
}
