/* Kernel names are learnt as the program looks kernels up, so the driver gets no call of ours.
 * The tables have a fixed size: when they are full, the oldest names are forgotten. */
#include "driver.h"

enum { HANDLES = 1 << 15, PROBES = 8, NAME_BYTES = 4 << 20 };

static struct tables {
    struct handle handles[HANDLES];
    uint64_t written;
    char names[NAME_BYTES + sizeof(struct cuda_state_name)];
} * tables;

/* A name's id is one more than the number of bytes that were written before it. */
const char *handles_name(uint64_t id)
{
    bool kept = id && tables->written - id < NAME_BYTES - sizeof(struct cuda_state_name);
    return kept ? &tables->names[(id - 1) % NAME_BYTES] : "";
}

static uint64_t store_name(const char *name)
{
    size_t length = text_length(name), limit = sizeof(struct cuda_state_name) - 1;
    length = length < limit ? length : limit;
    uint64_t before = __sync_fetch_and_add(&tables->written, length + 1);
    char *copy = &tables->names[before % NAME_BYTES];
    text_copy(copy, copy + length, name);
    return before + 1;
}

/* The handle's own place; else a free one; else that of the oldest name. */
static struct handle *place_of(uintptr_t handle)
{
    struct handle *oldest = NULL;
    for (size_t tried = 0, start = hash_of(handle); tried < PROBES; tried++) {
        struct handle *place = &tables->handles[(start + tried) % HANDLES];
        if (place->handle == handle || !place->handle)
            return place;
        if (!oldest || place->name_id < oldest->name_id)
            oldest = place;
    }
    return oldest;
}

struct handle handles_find(uintptr_t handle)
{
    const struct handle *place = tables ? place_of(handle) : NULL;
    return place && place->handle == handle ? *place : (struct handle){0};
}

void handles_note(uintptr_t handle, uintptr_t image, const char *name)
{
    if (!map_once(&tables, sizeof *tables))
        return;
    /* Some programs look a kernel up before every launch. */
    uint64_t id = name ? handles_find(handle).name_id : 0;
    const char *rest = id ? text_after(name, handles_name(id)) : NULL;
    if (name && !(rest && (!*rest || rest - name == sizeof(struct cuda_state_name) - 1)))
        id = store_name(name);
    *place_of(handle) = (struct handle){handle, image, id};
}

void handles_alias(uintptr_t handle, uintptr_t original)
{
    struct handle known = handles_find(original);
    if (tables)
        *place_of(handle) = (struct handle){handle, known.image, known.name_id};
}

RARELY_CALLED void handles_copy_name(uint64_t name_id, struct cuda_state_name *name)
{
    text_copy(name->text, name->text + sizeof name->text - 1, handles_name(name_id));
}
