/* Names and times each constructor, without calling it.
 *
 * The problem. A program that dies or hangs before main is usually in a constructor. ld.so calls
 * them from one loop over each object's DT_INIT_ARRAY, and has no hook between two of them.
 *
 * The mechanism. ld.so finds that array through the link map, which we point at a shadow array:
 *
 *     marker, first, marker, second, ..., marker
 *
 * DT_INIT, if there is one, goes first. A marker is a stub that knows its shadow's slot and jumps
 * to markers_reached. That logs the next constructor, and only then copies its address into the
 * next place, since an object may not be relocated when we first see it. The first marker puts the
 * link map back. So ld.so still makes every call, backtraces gain no frame, and the object's own
 * memory is not touched. start.c tells how we get control in time; program.c handles programs
 * linked before glibc 2.34, which run their own constructors.
 *
 * The alternatives. A wrapper that calls the constructor becomes the caller of any dlopen that the
 * constructor ends by jumping to, and that dlopen then searches the wrong RUNPATH. Editing the real
 * array takes mprotect, and shows to code that reads it. A breakpoint costs two hundred times as
 * much, needs ptrace, and kills a child forked in a constructor. LD_DEBUG and rtld-audit name
 * objects only, and an audit module changes how static TLS is sized.
 *
 * What glibc does not promise, and this relies on:
 *   - _rtld_global begins with the list of link maps (loader.c).
 *   - l_info lies where struct loaded has it. loader_knows checks that for each object, and one
 *     that fails is left alone.
 *   - ld.so takes the array's address and size from l_info, once and before its first call, and
 *     reads each element only when its turn comes.
 *   - l_info[DT_NULL] starts out null and is never used, so it can mark the objects seen. */
#include "auditor.h"

struct shadow {
    struct loaded *object;
    enum wire_constructor kind;
    long tag, size_tag;
    ElfW(Dyn) *real_array, *real_size, *real_init;
    ElfW(Dyn) array, size;
    size_t count, next;
    bool opened_later;
    uintptr_t calls[];
};

/* The shadows that wait for ld.so. Only a thread that holds the loader's lock fills a slot. */
static struct shadow *slots[MARKER_SLOTS];
static unsigned slots_used;

static bool find_free_slot(unsigned *slot)
{
    static unsigned next;
    for (unsigned tried = 0; tried < MARKER_SLOTS; tried++, next = (next + 1) % MARKER_SLOTS)
        if (!__atomic_load_n(&slots[next], __ATOMIC_ACQUIRE)) {
            *slot = next;
            slots_used = next < slots_used ? slots_used : next + 1;
            return true;
        }
    return false;
}

static void shadow_array(struct loaded *object, enum wire_constructor kind, bool opened_later)
{
    long tag = kind == WIRE_INIT_ARRAY ? DT_INIT_ARRAY : DT_PREINIT_ARRAY;
    long size_tag = kind == WIRE_INIT_ARRAY ? DT_INIT_ARRAYSZ : DT_PREINIT_ARRAYSZ;
    ElfW(Dyn) **info = object->info;
    ElfW(Dyn) *init = kind == WIRE_INIT_ARRAY ? info[DT_INIT] : NULL;
    size_t count = info[tag] && info[size_tag] ? info[size_tag]->d_un.d_val / sizeof(uintptr_t) : 0;
    count += init != NULL;
    size_t bytes = (2 * count + 1) * sizeof(uintptr_t);
    struct shadow *shadow;
    unsigned slot;
    if (log_is_full() || count > WIRE_CAPACITY / sizeof(struct wire_record) ||
        !find_free_slot(&slot) || !(shadow = pool_alloc(sizeof *shadow + bytes))) {
        log_drop();
        return;
    }
    *shadow = (struct shadow){object,
                              kind,
                              tag,
                              size_tag,
                              info[tag],
                              info[size_tag],
                              init,
                              .array = {tag, {(uintptr_t)shadow->calls - object->map.l_addr}},
                              .size = {size_tag, {bytes}},
                              .count = count,
                              .opened_later = opened_later};
    for (size_t i = 0; i <= count; i++)
        shadow->calls[2 * i] = (uintptr_t)marker_stubs[slot];
    slots[slot] = shadow;
    info[tag] = &shadow->array;
    info[size_tag] = &shadow->size;
    if (init)
        info[DT_INIT] = NULL;
}

static void restore(const struct shadow *shadow)
{
    shadow->object->info[shadow->tag] = shadow->real_array;
    shadow->object->info[shadow->size_tag] = shadow->real_size;
    if (shadow->real_init)
        shadow->object->info[DT_INIT] = shadow->real_init;
}

static void log_object(const struct loaded *object, bool opened_later)
{
    const struct link_map *map = &object->map;
    log_write_path(&(struct wire_record){.kind = WIRE_OBJECT,
                                         .detail = opened_later,
                                         .id = (uintptr_t)object,
                                         .a = map->l_addr,
                                         .b = (uintptr_t)map->l_ld},
                   map->l_name);
    if (log_has_flag(WIRE_BUILD_IDS))
        build_id_log(object);
}

void markers_watch(struct loaded *object, bool opened_later)
{
    log_object(object, opened_later);
    if (!loader_knows(object))
        return;
    shadow_array(object, WIRE_INIT_ARRAY, opened_later);
    if (!opened_later && !object->map.l_prev && object->info[DT_PREINIT_ARRAY])
        shadow_array(object, WIRE_PREINIT_ARRAY, false);
}

/* ld.so never fills or reads the DT_NULL entry, and a new link map starts out zeroed. */
static bool was_seen(const struct loaded *object)
{
    return object->info[DT_NULL] != NULL;
}

static bool is_still_loaded(const struct loaded *wanted)
{
    EACH_OBJECT (object, loader_first_object())
        if (object == wanted)
            return was_seen(object);
    return false;
}

/* A dlopen that fails during relocation frees link maps whose markers never ran. */
static void forget_abandoned_objects(void)
{
    for (unsigned slot = 0; slot < slots_used; slot++) {
        const struct shadow *shadow = slots[slot];
        if (shadow && !shadow->next && shadow->opened_later && !is_still_loaded(shadow->object)) {
            LOG(.kind = WIRE_OBJECT_GONE, .id = (uintptr_t)shadow->object);
            slots[slot] = NULL;
        }
    }
}

void markers_watch_new_objects(bool opened_later, void (*notice)(struct loaded *object))
{
    bool first = true;
    EACH_OBJECT (object, loader_first_object()) {
        if (was_seen(object))
            continue;
        if (first)
            forget_abandoned_objects();
        first = false;
        object->info[DT_NULL] = _DYNAMIC;
        if (object->map.l_ld == _DYNAMIC || loader_is_vdso(object))
            continue;
        markers_watch(object, opened_later);
        notice(object);
    }
}

bool markers_note_late(struct loaded *object)
{
    if (!loader_knows(object) ||
        !__sync_bool_compare_and_swap(&object->info[DT_NULL], NULL, _DYNAMIC))
        return false;
    log_object(object, true);
    LOG(.kind = WIRE_INIT_BEGIN, .id = (uintptr_t)object);
    LOG(.kind = WIRE_INIT_END, .id = (uintptr_t)object);
    return true;
}

void markers_withdraw(const struct loaded *object)
{
    for (unsigned slot = 0; slot < slots_used; slot++)
        if (slots[slot] && slots[slot]->object == object) {
            restore(slots[slot]);
            slots[slot] = NULL;
        }
}

void markers_log_constructor(const struct loaded *object, enum wire_constructor kind, size_t index,
                             uintptr_t address)
{
    variables_forget();
    LOG(.kind = WIRE_CONSTRUCTOR, .detail = kind, .id = (uintptr_t)object, .a = address,
        .b = index);
}

/* Only now is the real array sure to be relocated. */
static uintptr_t announce_constructor(const struct shadow *shadow, size_t position)
{
    const struct loaded *object = shadow->object;
    bool is_init = shadow->real_init && position == 0;
    size_t index = is_init ? 0 : position - (shadow->real_init != NULL);
    uintptr_t bias = object->map.l_addr;
    uintptr_t address = is_init
                            ? bias + shadow->real_init->d_un.d_ptr
                            : ((const uintptr_t *)(bias + shadow->real_array->d_un.d_ptr))[index];
    markers_log_constructor(object, is_init ? WIRE_INIT : shadow->kind, index, address);
    return address;
}

void markers_reached(int argc, char **argv, char **environment, unsigned slot)
{
    (void)argc, (void)argv, (void)environment;
    struct shadow *shadow = slots[slot];
    size_t position = shadow->next++;
    if (position == 0) {
        /* ld.so has read the array's address and size by now. */
        restore(shadow);
        if (shadow->kind == WIRE_INIT_ARRAY)
            LOG(.kind = WIRE_INIT_BEGIN, .id = (uintptr_t)shadow->object);
    }
    if (position < shadow->count) {
        shadow->calls[2 * position + 1] = announce_constructor(shadow, position);
        return;
    }
    LOG(.kind = WIRE_INIT_END, .id = (uintptr_t)shadow->object);
    variables_forget();
    __atomic_store_n(&slots[slot], NULL, __ATOMIC_RELEASE);
}
