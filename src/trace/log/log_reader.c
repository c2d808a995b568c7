/* Records arrive in each thread's own order. A constructor ends with the next record of
 * its object. */
#include "trace/log/log_reader.h"

#include <link.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "model/known_object.h"

/* The kernel's default limit on mappings allows about 16,000 objects at once. */
enum { LOADED_LIMIT = 20000 };
enum { MANY_CONSTRUCTORS = 64, MOST_EXPECTED = 10000 };

int64_t log_reader_time(const struct log_reader *reader, int64_t time_ns)
{
    return time_ns ? (int64_t)((uint64_t)time_ns - reader->origin_ns) : 0;
}

static int64_t time_of(const struct log_reader *reader, const struct record *record)
{
    return log_reader_time(reader, record->fields.time_ns);
}

static bool find_object(struct log_reader *reader, uint64_t id)
{
    if (reader->recent < reader->objects.count && reader->objects.at[reader->recent].id == id)
        return true;
    vec_each_reversed (index, &reader->loaded)
        if (reader->objects.at[*index].id == id) {
            reader->recent = *index;
            return true;
        }
    return false;
}

static void unload_recent(struct log_reader *reader)
{
    size_t kept = 0;
    reader->process->objects.at[reader->recent].unloaded = true;
    vec_each (index, &reader->loaded)
        if (*index != reader->recent)
            reader->loaded.at[kept++] = *index;
    reader->loaded.count = kept;
}

/* For each record: a program may have opened and closed a plug-in a hundred thousand times. */
const struct object *log_reader_object_holding(const struct log_reader *reader, uint64_t address)
{
    const struct object *best = NULL;
    vec_each (index, &reader->loaded)
        best = object_likelier_holder(best, &reader->process->objects.at[*index], address);
    return best;
}

/* Also those that were read from the process's memory, before it logged any. */
static void index_new_objects(struct log_reader *reader)
{
    while (reader->objects.count < reader->process->objects.count) {
        reader->recent = reader->objects.count;
        vec_push(reader->arena, &reader->objects);
        vec_add(reader->arena, &reader->loaded, reader->recent);
    }
}

static void take_object(struct log_reader *reader, const struct record *record)
{
    struct process *process = reader->process;
    const char *name = record->texts[0], *folder = *record->texts[1] ? record->texts[1] : NULL;
    /* A link map at the same address means that the earlier one was freed. */
    if (record->fields.detail && find_object(reader, record->fields.id))
        unload_recent(reader);
    if (reader->loaded.count == LOADED_LIMIT) {
        reader->objects_dropped++;
        return;
    }
    process_add_object(reader->arena, process,
                       *name ? path_from(reader->arena, folder, name) : process->path,
                       record->fields.a);
    index_new_objects(reader);
    process->objects.at[reader->recent].opened_later = record->fields.detail;
    process->objects.at[reader->recent].preloaded &= !record->fields.detail;
    reader->objects.at[reader->recent].id = record->fields.id;
    reader->objects.at[reader->recent].dynamic = record->fields.b;
}

static void take_build_id(struct log_reader *reader, const struct record *record)
{
    if (!find_object(reader, record->fields.id))
        return;
    struct object *object = &reader->process->objects.at[reader->recent];
    object->build_id = *record->texts[0] ? arena_strdup(reader->arena, record->texts[0]) : NULL;
    object->identified = true;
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

static void end_constructor(struct log_reader *reader, struct log_reader_object *object,
                            int64_t time_ns)
{
    if (!object->running)
        return;
    struct constructor *constructor = &reader->process->constructors.at[object->running - 1];
    constructor->duration_ns = (int64_t)((uint64_t)time_ns - constructor->start_ns);
    constructor->finished = true;
    object->running = 0;
    reader->running--;
}

static void begin_constructor(struct log_reader *reader, const struct record *record)
{
    static const enum constructor_kind kinds[] = {
        [WIRE_INIT_ARRAY] = CONSTRUCTOR_INIT_ARRAY,
        [WIRE_INIT] = CONSTRUCTOR_INIT,
        [WIRE_PREINIT_ARRAY] = CONSTRUCTOR_PREINIT_ARRAY,
    };
    struct process *process = reader->process;
    struct log_reader_object *state = &reader->objects.at[reader->recent];
    const struct object *owner = &process->objects.at[reader->recent], *definer = owner;
    uint64_t address = record->fields.a;
    if (address < owner->bias || address > state->dynamic)
        definer = log_reader_object_holding(reader, address);
    definer = definer ? definer : owner;
    /* Growing by doubling would touch three times as many pages, while the program waits. */
    if (process->constructors.count >= MANY_CONSTRUCTORS)
        vec_expect(reader->arena, &process->constructors,
                   MIN(record->most_to_follow, MOST_EXPECTED));
    vec_add(reader->arena, &process->constructors,
            {.object = owner->path,
             .defined_in = definer == owner ? NULL : definer->path,
             .offset = address ? address - definer->bias : 0,
             .kind = kinds[record->fields.detail % COUNT_OF(kinds)],
             .index = (int)record->fields.b,
             .thread = record->fields.thread,
             .depth = reader->running++,
             .start_ns = time_of(reader, record)});
    state->running = process->constructors.count;
}

/* The dlopen that brought an object in is the thread's last one before the object was mapped. */
static void extend_dlopen(struct log_reader *reader, size_t object, int thread, int64_t time_ns)
{
    vec_each_reversed (call, &reader->process->calls)
        if (call->kind == CALL_DLOPEN && call->thread == thread &&
            (size_t)call->objects_before <= object) {
            call->done_ns = time_ns;
            return;
        }
}

static void take_progress(struct log_reader *reader, const struct record *record)
{
    struct process *process = reader->process;
    if (!find_object(reader, record->fields.id))
        return;
    struct object *object = &process->objects.at[reader->recent];
    end_constructor(reader, &reader->objects.at[reader->recent], time_of(reader, record));
    reach_stage(process, STAGE_INIT, time_of(reader, record));
    if (record->fields.kind == WIRE_OBJECT_GONE)
        unload_recent(reader);
    else if (record->fields.kind == WIRE_INIT_BEGIN)
        object->init_order = ++reader->initialised;
    else if (record->fields.kind == WIRE_CONSTRUCTOR)
        begin_constructor(reader, record);
    else if (object->opened_later)
        extend_dlopen(reader, reader->recent, record->fields.thread, time_of(reader, record));
}

struct call log_reader_copy_call(struct arena *arena, struct call call)
{
    call.text = arena_strdup(arena, call.text);
    call.directory = arena_strdup(arena, call.directory);
    return call;
}

static void take_call(struct log_reader *reader, const struct record *record, enum call_kind kind)
{
    struct process *process = reader->process;
    struct arena *texts = process->calls.count < CALLS_KEPT ? reader->arena : &reader->call_texts;
    const struct object *caller = log_reader_object_holding(reader, record->fields.a);
    vec_add(reader->arena, &process->calls,
            {.kind = kind,
             .text = arena_strdup(texts, record->texts[0]),
             .caller = caller ? caller->path : NULL,
             .directory = *record->texts[1] ? arena_strdup(texts, record->texts[1]) : NULL,
             .flags = (int)record->fields.b,
             .thread = record->fields.thread,
             .time_ns = time_of(reader, record),
             .objects_before = (int)process->objects.count});
    reader->spawning = kind == CALL_EXEC && record->fields.detail ? process->calls.count : 0;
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
static const char *object_name(const struct log_reader *reader, const char *name)
{
    return *name ? arena_strdup(reader->arena, name) : reader->process->path;
}

static bool is_about_auditor(const struct record *record)
{
    for (int i = 0; i < WIRE_TEXTS; i++)
        if (known_object_is(record->texts[i], KNOWN_AUDITOR) ||
            (text_starts(record->texts[i], "/proc/") && strstr(record->texts[i], "/fd/")))
            return true;
    return false;
}

static void take_audit(struct log_reader *reader, const struct record *record, enum audit_kind kind)
{
    if (is_about_auditor(record))
        return;
    struct audit_event *event = vec_push(reader->arena, &reader->process->audit);
    event->kind = kind;
    event->name = object_name(reader, record->texts[0]);
    if (kind == AUDIT_SEARCH || kind == AUDIT_BIND) {
        event->by = object_name(reader, record->texts[1]);
        event->source = kind == AUDIT_BIND ? object_name(reader, record->texts[2])
                                           : search_source(record->fields.b);
    } else {
        event->name_space = (int)record->fields.b;
    }
}

static void take_mpi(struct log_reader *reader, const struct record *record)
{
    bool has_library =
        record->fields.kind == WIRE_MPI_INIT && find_object(reader, record->fields.id);
    const struct mpi_record it = {record, time_of(reader, record),
                                  has_library ? &reader->process->objects.at[reader->recent] : NULL,
                                  log_reader_object_holding(reader, record->fields.a)};
    mpi_records_take(reader->arena, &reader->mpi, &reader->process->mpi, &it);
}

void log_reader_add_thread(struct log_reader *reader, int inner, int ours)
{
    enum { THREADS_KEPT = 2048 };
    struct log_reader_thread *all = reader->threads.at;
    if (reader->threads.count == (size_t)2 * THREADS_KEPT) {
        memcpy(all, all + THREADS_KEPT, THREADS_KEPT * sizeof *all);
        reader->threads.count = THREADS_KEPT;
    }
    vec_add(reader->arena, &reader->threads, {inner, ours});
}

int log_reader_thread(const struct log_reader *reader, int thread)
{
    if (thread && thread == reader->process->inner_pid)
        return reader->process->pid;
    vec_each_reversed (known, &reader->threads)
        if (known->inner == thread)
            return known->ours;
    return thread;
}

void log_reader_take(struct log_reader *reader, const struct record *written)
{
    struct record ours = *written;
    const struct record *record = &ours;
    ours.fields.thread = log_reader_thread(reader, written->fields.thread);
    switch (record->fields.kind) {
    case WIRE_START:
        reader->unknown_loader = record->fields.detail;
        reader->process->audited = !reader->unknown_loader;
        reader->allocations = record->fields.id;
        reader->variable_reads = record->fields.a;
        reader->output_buffer = record->fields.b;
        return;
    case WIRE_OBJECT:
        return take_object(reader, record);
    case WIRE_BUILD_ID:
        return take_build_id(reader, record);
    case WIRE_OBJECT_GONE:
    case WIRE_INIT_BEGIN:
    case WIRE_CONSTRUCTOR:
    case WIRE_INIT_END:
        return take_progress(reader, record);
    case WIRE_MAIN:
        return reach_stage(reader->process, STAGE_MAIN, time_of(reader, record));
    case WIRE_DLOPEN:
        return take_call(reader, record, CALL_DLOPEN);
    case WIRE_DLERROR:
        return take_call(reader, record, CALL_DLERROR);
    case WIRE_EXEC:
        return take_call(reader, record, CALL_EXEC);
    case WIRE_AUDIT_SEARCH:
        return take_audit(reader, record, AUDIT_SEARCH);
    case WIRE_AUDIT_OPEN:
        return take_audit(reader, record, AUDIT_OPEN);
    case WIRE_AUDIT_CLOSE:
        return take_audit(reader, record, AUDIT_CLOSE);
    case WIRE_AUDIT_BIND:
        return take_audit(reader, record, AUDIT_BIND);
    case WIRE_MPI_BINDING:
    case WIRE_MPI_INIT:
    case WIRE_MPI_INIT_END:
    case WIRE_MPI_FINALIZE:
    case WIRE_MPI_ABORT:
        return take_mpi(reader, record);
    }
}

/* posix_spawn is logged by the parent, but it is the child whose exec succeeds or fails. */
static void move_spawn_call(struct log_reader *child, struct log_reader *parent)
{
    if (!parent->spawning)
        return;
    struct call call = log_reader_copy_call(
        child->arena, parent->process->calls.at[--parent->process->calls.count]);
    call.thread = child->process->pid;
    vec_add(child->arena, &child->process->calls, call);
    parent->spawning = 0;
}

void log_reader_inherit(struct log_reader *child, struct log_reader *parent)
{
    struct process *process = child->process;
    child->initialised = parent->initialised;
    child->running = parent->running;
    child->allocations = parent->allocations;
    child->variable_reads = parent->variable_reads;
    child->output_buffer = parent->output_buffer;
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
}

struct constructor *log_reader_running(const struct log_reader *reader, int thread)
{
    struct constructor *innermost = NULL;
    vec_each (object, &reader->objects) {
        struct constructor *constructor =
            object->running ? &reader->process->constructors.at[object->running - 1] : NULL;
        if (constructor && (!thread || constructor->thread == thread) &&
            (!innermost || constructor->start_ns >= innermost->start_ns))
            innermost = constructor;
    }
    return innermost;
}

void log_reader_close(struct log_reader *reader)
{
    struct process *process = reader->process;
    arena_adopt(reader->arena, &reader->call_texts);
    vec_each (object, &reader->objects) {
        if (!object->running)
            continue;
        struct constructor *constructor = &process->constructors.at[object->running - 1];
        constructor->duration_ns = (int64_t)((uint64_t)process->end_ns - constructor->start_ns);
        extend_dlopen(reader, object - reader->objects.at, constructor->thread, process->end_ns);
    }
    /* The last dlopen failed if it mapped objects, initialised none, and the process went on. */
    if (process->outcome.ending != ENDING_EXIT || reader->running)
        return;
    vec_each_reversed (object, &process->objects) {
        if (!object->opened_later || object->init_order)
            break;
        object->unloaded = true;
    }
}
