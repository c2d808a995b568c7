/* Records arrive in each thread's own order. A constructor ends with the next record of
 * its object. */
#include "trace/journal.h"

#include <link.h>
#include <string.h>

#include "base/text.h"
#include "trace/board.h"

/* The kernel's default limit on mappings allows about 16,000 objects at once. */
enum { CALL_LIMIT = 10000, LOADED_LIMIT = 20000 };

static int64_t time_of(const struct journal *journal, const struct record *record)
{
    return (int64_t)((uint64_t)record->fields.time_ns - journal->origin_ns);
}

static bool find_object(struct journal *journal, uint64_t id)
{
    if (journal->recent < journal->objects.count && journal->objects.at[journal->recent].id == id)
        return true;
    vec_each_reversed (index, &journal->loaded)
        if (journal->objects.at[*index].id == id) {
            journal->recent = *index;
            return true;
        }
    return false;
}

static void unload_recent(struct journal *journal)
{
    size_t kept = 0;
    journal->process->objects.at[journal->recent].unloaded = true;
    vec_each (index, &journal->loaded)
        if (*index != journal->recent)
            journal->loaded.at[kept++] = *index;
    journal->loaded.count = kept;
}

/* The objects' extents are not logged, but none overlap. */
static const struct object *likelier_holder(const struct object *best, const struct object *object,
                                            uint64_t address)
{
    bool fits = !object->unloaded && object->bias <= address;
    return fits && (!best || object->bias >= best->bias) ? object : best;
}

const struct object *journal_object_holding(const struct process *process, uint64_t address)
{
    const struct object *best = NULL;
    vec_each (object, &process->objects)
        best = likelier_holder(best, object, address);
    return best;
}

/* For each record: a program may have opened and closed a plug-in a hundred thousand times. */
static const struct object *loaded_object_holding(const struct journal *journal, uint64_t address)
{
    const struct object *best = NULL;
    vec_each (index, &journal->loaded)
        best = likelier_holder(best, &journal->process->objects.at[*index], address);
    return best;
}

static bool is_preloaded(const struct process *process, const char *path)
{
    const char *list = strings_value(&process->private_environment, "LD_PRELOAD");
    SCRATCH_ARENA(scratch);
    struct strings entries = text_split(&scratch, list, ": ");
    vec_each (entry, &entries)
        if (text_equal(path_base(*entry), path_base(path)))
            return true;
    return false;
}

void journal_add_object(struct journal *journal, const char *path, uint64_t bias)
{
    struct process *process = journal->process;
    vec_add(journal->arena, &process->objects,
            {.path = path, .bias = bias, .preloaded = is_preloaded(process, path)});
    journal->recent = journal->objects.count;
    vec_push(journal->arena, &journal->objects);
    vec_add(journal->arena, &journal->loaded, journal->recent);
}

static void take_object(struct journal *journal, const struct record *record)
{
    struct process *process = journal->process;
    const char *name = record->texts[0], *folder = *record->texts[1] ? record->texts[1] : NULL;
    /* A link map at the same address means that the earlier one was freed. */
    if (record->fields.detail && find_object(journal, record->fields.id))
        unload_recent(journal);
    if (journal->loaded.count == LOADED_LIMIT) {
        journal->objects_dropped++;
        return;
    }
    journal_add_object(journal, *name ? path_from(journal->arena, folder, name) : process->path,
                       record->fields.a);
    process->objects.at[journal->recent].opened_later = record->fields.detail;
    process->objects.at[journal->recent].preloaded &= !record->fields.detail;
    journal->objects.at[journal->recent].id = record->fields.id;
    journal->objects.at[journal->recent].dynamic = record->fields.b;
}

static void reach_stage(struct process *process, enum stage stage, int64_t time_ns)
{
    if (!process->init_ns && !process->forked)
        process->init_ns = time_ns;
    if (stage == STAGE_MAIN)
        process->main_ns = time_ns;
    if (process->outcome.stage < stage)
        process->outcome.stage = stage;
}

static void end_constructor(struct journal *journal, struct journal_object *object, int64_t time_ns)
{
    if (!object->running)
        return;
    struct constructor *constructor = &journal->process->constructors.at[object->running - 1];
    constructor->duration_ns = (int64_t)((uint64_t)time_ns - constructor->start_ns);
    constructor->finished = true;
    object->running = 0;
    journal->running--;
}

static void begin_constructor(struct journal *journal, const struct record *record)
{
    static const enum constructor_kind kinds[] = {
        [WIRE_INIT_ARRAY] = CONSTRUCTOR_INIT_ARRAY,
        [WIRE_INIT] = CONSTRUCTOR_INIT,
        [WIRE_PREINIT_ARRAY] = CONSTRUCTOR_PREINIT_ARRAY,
    };
    struct process *process = journal->process;
    struct journal_object *state = &journal->objects.at[journal->recent];
    const struct object *owner = &process->objects.at[journal->recent], *definer = owner;
    uint64_t address = record->fields.a;
    if (address < owner->bias || address > state->dynamic)
        definer = loaded_object_holding(journal, address);
    definer = definer ? definer : owner;
    vec_add(journal->arena, &process->constructors,
            {.object = owner->path,
             .defined_in = definer == owner ? NULL : definer->path,
             .offset = address ? address - definer->bias : 0,
             .kind = kinds[record->fields.detail % COUNT_OF(kinds)],
             .index = (int)record->fields.b,
             .thread = record->fields.thread,
             .depth = journal->running++,
             .start_ns = time_of(journal, record)});
    state->running = process->constructors.count;
}

/* The dlopen that brought an object in is the thread's last one before the object was mapped. */
static void extend_dlopen(struct journal *journal, size_t object, int thread, int64_t time_ns)
{
    vec_each_reversed (call, &journal->process->calls)
        if (call->kind == CALL_DLOPEN && call->thread == thread &&
            (size_t)call->objects_before <= object) {
            call->done_ns = time_ns;
            return;
        }
}

static void take_progress(struct journal *journal, const struct record *record)
{
    struct process *process = journal->process;
    if (!find_object(journal, record->fields.id))
        return;
    struct object *object = &process->objects.at[journal->recent];
    end_constructor(journal, &journal->objects.at[journal->recent], time_of(journal, record));
    reach_stage(process, STAGE_INIT, time_of(journal, record));
    if (record->fields.kind == WIRE_OBJECT_GONE)
        unload_recent(journal);
    else if (record->fields.kind == WIRE_INIT_BEGIN)
        object->init_order = ++journal->initialised;
    else if (record->fields.kind == WIRE_CONSTRUCTOR)
        begin_constructor(journal, record);
    else if (object->opened_later)
        extend_dlopen(journal, journal->recent, record->fields.thread, time_of(journal, record));
}

static void take_call(struct journal *journal, const struct record *record, enum call_kind kind)
{
    struct process *process = journal->process;
    const struct object *caller = loaded_object_holding(journal, record->fields.a);
    /* The latest calls are the ones that explain a failure. */
    if (process->calls.count == CALL_LIMIT) {
        process->calls.count /= 2;
        memcpy(process->calls.at, process->calls.at + CALL_LIMIT / 2,
               CALL_LIMIT / 2 * sizeof *process->calls.at);
    }
    vec_add(journal->arena, &process->calls,
            {.kind = kind,
             .text = arena_strdup(journal->arena, record->texts[0]),
             .caller = caller ? caller->path : NULL,
             .directory = *record->texts[1] ? arena_strdup(journal->arena, record->texts[1]) : NULL,
             .flags = (int)record->fields.b,
             .thread = record->fields.thread,
             .time_ns = time_of(journal, record),
             .objects_before = (int)process->objects.count});
    journal->spawning = kind == CALL_EXEC && record->fields.detail ? process->calls.count : 0;
}

static const char *search_source(uint64_t flag)
{
    switch (flag) {
    case LA_SER_ORIG:
        return "name";
    case LA_SER_LIBPATH:
        return "LD_LIBRARY_PATH";
    case LA_SER_RUNPATH:
        return "RPATH or RUNPATH";
    case LA_SER_CONFIG:
        return "ld.so.cache";
    default:
        return "default folder";
    }
}

/* The loader's name for the program is the empty string. */
static const char *object_name(const struct journal *journal, const char *name)
{
    return *name ? arena_strdup(journal->arena, name) : journal->process->path;
}

static bool is_about_auditor(const struct record *record)
{
    for (int i = 0; i < WIRE_TEXTS; i++)
        if (text_ends(record->texts[i], "/" PRELOAD_MODULE_NAME) ||
            (text_starts(record->texts[i], "/proc/") && strstr(record->texts[i], "/fd/")))
            return true;
    return false;
}

static void take_audit(struct journal *journal, const struct record *record, enum audit_kind kind)
{
    if (is_about_auditor(record))
        return;
    struct audit_event *event = vec_push(journal->arena, &journal->process->audit);
    event->kind = kind;
    event->name = object_name(journal, record->texts[0]);
    if (kind == AUDIT_SEARCH || kind == AUDIT_BIND) {
        event->by = object_name(journal, record->texts[1]);
        event->source = kind == AUDIT_BIND ? object_name(journal, record->texts[2])
                                           : search_source(record->fields.b);
    } else {
        event->name_space = (int)record->fields.b;
    }
}

void journal_take(struct journal *journal, const struct record *record)
{
    switch (record->fields.kind) {
    case WIRE_START:
        journal->unknown_loader = record->fields.detail;
        journal->process->audited = !journal->unknown_loader;
        journal->null_variables = record->fields.a;
        return;
    case WIRE_OBJECT:
        return take_object(journal, record);
    case WIRE_OBJECT_GONE:
    case WIRE_INIT_BEGIN:
    case WIRE_CONSTRUCTOR:
    case WIRE_INIT_END:
        return take_progress(journal, record);
    case WIRE_MAIN:
        return reach_stage(journal->process, STAGE_MAIN, time_of(journal, record));
    case WIRE_DLOPEN:
        return take_call(journal, record, CALL_DLOPEN);
    case WIRE_DLERROR:
        return take_call(journal, record, CALL_DLERROR);
    case WIRE_EXEC:
        return take_call(journal, record, CALL_EXEC);
    case WIRE_AUDIT_SEARCH:
        return take_audit(journal, record, AUDIT_SEARCH);
    case WIRE_AUDIT_OPEN:
        return take_audit(journal, record, AUDIT_OPEN);
    case WIRE_AUDIT_CLOSE:
        return take_audit(journal, record, AUDIT_CLOSE);
    case WIRE_AUDIT_BIND:
        return take_audit(journal, record, AUDIT_BIND);
    case WIRE_BOARD:
        return board_announce(journal, record);
    }
}

/* posix_spawn is logged by the parent, but it is the child whose exec succeeds or fails. */
static void move_spawn_call(struct journal *child, struct journal *parent)
{
    if (!parent->spawning)
        return;
    struct call call = parent->process->calls.at[--parent->process->calls.count];
    call.thread = child->process->pid;
    vec_add(child->arena, &child->process->calls, call);
    parent->spawning = 0;
}

void journal_inherit(struct journal *child, struct journal *parent)
{
    struct process *process = child->process;
    child->initialised = parent->initialised;
    child->running = parent->running;
    child->null_variables = parent->null_variables;
    vec_each (object, &parent->process->objects)
        vec_add(child->arena, &process->objects, *object);
    vec_each (object, &parent->objects)
        vec_add(child->arena, &child->objects, *object);
    vec_each (index, &parent->loaded)
        vec_add(child->arena, &child->loaded, *index);
    vec_each (object, &child->objects) {
        if (!object->running)
            continue;
        vec_add(child->arena, &process->constructors,
                parent->process->constructors.at[object->running - 1]);
        object->running = process->constructors.count;
        process->constructors.at[object->running - 1].thread = process->pid;
    }
    move_spawn_call(child, parent);
    board_inherit(child, parent);
}

struct constructor *journal_running(const struct journal *journal, int thread)
{
    struct constructor *innermost = NULL;
    vec_each (object, &journal->objects) {
        struct constructor *constructor =
            object->running ? &journal->process->constructors.at[object->running - 1] : NULL;
        if (constructor && (!thread || constructor->thread == thread) &&
            (!innermost || constructor->start_ns >= innermost->start_ns))
            innermost = constructor;
    }
    return innermost;
}

void journal_close(struct journal *journal)
{
    struct process *process = journal->process;
    vec_each (object, &journal->objects) {
        if (!object->running)
            continue;
        struct constructor *constructor = &process->constructors.at[object->running - 1];
        constructor->duration_ns = (int64_t)((uint64_t)process->end_ns - constructor->start_ns);
        extend_dlopen(journal, object - journal->objects.at, constructor->thread, process->end_ns);
    }
    board_close(journal);
    /* The last dlopen failed if it mapped objects, initialised none, and the process went on. */
    if (process->outcome.ending != ENDING_EXIT || journal->running)
        return;
    vec_each_reversed (object, &process->objects) {
        if (!object->opened_later || object->init_order)
            break;
        object->unloaded = true;
    }
}
