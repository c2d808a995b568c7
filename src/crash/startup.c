/* A frame is start-up code if its function is in a constructor array or is an IFUNC resolver, or
 * if one of those ends by jumping to it. */
#include "crash/startup.h"

#include <sys/param.h>

#include "arch/instruction.h"
#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "model/known_object.h"
#include "target/constructor_name.h"

/* How far out libc's start code can leave the frame that it called. */
enum { START_CODE_DEPTH = 6, ARRAY_LIMIT = 1 << 20 };

struct entry_point {
    enum constructor_kind kind;
    int index;
    uint64_t address;
    const char *symbol; /* that a resolver resolves; NULL if it is the file's own business */
};

/* One object, and the functions by which start-up enters it. */
struct examined_file {
    struct arena *arena;
    const char *path;
    struct binary binary;
    struct extents functions;
    struct VEC(struct entry_point) entries;
};

static bool add_resolver_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
    struct examined_file *file = context;
    if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        vec_add(file->arena, &file->entries,
                {CONSTRUCTOR_IFUNC_RESOLVER, 0, symbol->st_value, name});
    return false;
}

static bool add_resolver_relocation(const struct relocation *relocation, void *context)
{
    struct examined_file *file = context;
    if (file->binary.arch && relocation->type == file->binary.arch->relocations.irelative)
        vec_add(file->arena, &file->entries,
                {CONSTRUCTOR_IFUNC_RESOLVER, 0, relocation->addend, NULL});
    return false;
}

/* From memory, where the array has been relocated. */
static void add_array(struct examined_file *file, struct memory *memory, uint64_t bias,
                      const char *section, enum constructor_kind kind)
{
    GElf_Shdr header;
    if (!binary_section(&file->binary, section, &header))
        return;
    for (size_t i = 0; i < MIN(header.sh_size / memory->word_size, ARRAY_LIMIT); i++)
        vec_add(file->arena, &file->entries,
                {kind, (int)i,
                 memory_word(memory, bias + header.sh_addr + i * memory->word_size) - bias, NULL});
}

static void examine_file(struct examined_file *file, struct memory *memory,
                         const struct frame *frame)
{
    if (text_equal(file->path, frame->object))
        return;
    binary_close(&file->binary);
    *file = (struct examined_file){.arena = file->arena, .path = frame->object};
    const struct loaded_file *loaded = memory_file(memory, frame->address - 1);
    if (!loaded || !binary_open(&file->binary, loaded->readable_path, NULL))
        return;
    struct dynamic dynamic;
    uint64_t bias = frame->address - frame->offset, init;
    file->functions = functions_of(file->arena, &file->binary);
    add_array(file, memory, bias, ".preinit_array", CONSTRUCTOR_PREINIT_ARRAY);
    add_array(file, memory, bias, ".init_array", CONSTRUCTOR_INIT_ARRAY);
    if (dynamic_open(&dynamic, &file->binary) && dynamic_find(&dynamic, DT_INIT, &init))
        vec_add(file->arena, &file->entries, {CONSTRUCTOR_INIT, 0, init, NULL});
    symbols_each(&file->binary, add_resolver_symbol, file);
    relocations_each(&file->binary, add_resolver_relocation, file);
}

static bool jumps_to(const struct examined_file *file, uint64_t from, const struct extent *target)
{
    const struct extent *function = function_at(&file->functions, from);
    struct code code = {.address = from};
    if (!function)
        return false;
    code.bytes = binary_bytes_at(&file->binary, from, &code.size);
    code.size = MIN(code.size, function->end - from);
    return instruction_jumps_into(file->binary.arch, &code, target->start, target->end);
}

/* With several that jump there, we cannot tell which one did. */
static const struct entry_point *entry_point_for(const struct examined_file *file,
                                                 const struct extent *function, bool *several)
{
    const struct entry_point *found = NULL;
    vec_each (entry, &file->entries)
        if (entry->address == function->start)
            return entry;
    vec_each (entry, &file->entries)
        if (jumps_to(file, entry->address, function)) {
            *several |= found && found->address != entry->address;
            found = found ? found : entry;
        }
    return found;
}

struct import_search {
    const char *symbol;
    const struct arch *arch;
    bool binds_now;
};

static bool is_eager_import(const struct relocation *relocation, void *context)
{
    const struct import_search *search = context;
    return text_equal(relocation->symbol, search->symbol) &&
           (search->binds_now || relocation->type != search->arch->relocations.jump_slot);
}

static bool binds_while_loading(const struct root *root, const char *path, const char *symbol,
                                bool forced)
{
    AUTO_BINARY(binary);
    struct dynamic dynamic;
    if (!binary_open(&binary, path, root) || !binary.arch || !dynamic_open(&dynamic, &binary))
        return false;
    struct import_search search = {symbol, binary.arch,
                                   forced || dynamic_value(&dynamic, DT_FLAGS) & DF_BIND_NOW ||
                                       dynamic_value(&dynamic, DT_FLAGS_1) & DF_1_NOW};
    return relocations_each(&binary, is_eager_import, &search);
}

/* The loader relocates from the last object to the first. A lazy binding has its caller on the
 * stack. */
static const char *object_being_relocated(const struct process *process,
                                          const struct entry_point *entry,
                                          const struct frames *frames, const struct frame *resolver)
{
    const struct frame *caller = resolver + 1;
    while (caller < frames->at + frames->count && caller->in_loader)
        caller++;
    bool lazy = caller < frames->at + frames->count && !caller->in_runtime;
    if (lazy && caller > resolver + 1)
        return caller->object;
    /* LD_BIND_NOW and RTLD_NOW bind every symbol, whatever the file says. */
    for (int forced = 0; forced < 2 && entry->symbol; forced++)
        vec_each_reversed (object, &process->objects)
            if (!object->init_order && !object->on_disk &&
                binds_while_loading(process->root, object->path, entry->symbol, forced))
                return object->path;
    return resolver->object;
}

static bool is_main(const struct examined_file *file, const struct extent *function)
{
    uint64_t address;
    return function_main(&file->binary, &address) &&
           (address == function->start || jumps_to(file, address, function));
}

/* Where the auditor ran, only the loader's own calls can be news. */
static bool may_be_entry(const struct process *process, const struct frames *frames, size_t index)
{
    const struct frame *frame = &frames->at[index];
    if (!frame->object || frame->in_loader || frame->inlined)
        return false;
    if (index + 1 < frames->count && frame[1].in_loader)
        return true;
    return !process->audited && !frame->in_runtime && index + START_CODE_DEPTH >= frames->count;
}

static bool has_function(const struct frames *frames, const char *name)
{
    vec_each (frame, frames)
        if (text_equal(frame->function, name))
            return true;
    return false;
}

/* With no entry point found, the outermost frames still tell something. */
static void stage_from_callers(const struct frames *frames, struct startup *startup)
{
    const struct frame *outermost = vec_last(frames);
    bool only_loader = outermost != NULL;
    vec_each (frame, frames)
        only_loader &= frame->in_loader;
    /* musl's loader is its libc too. */
    if (outermost && outermost->in_loader && !known_object_is(outermost->object, KNOWN_MUSL))
        startup->stage = only_loader ? STAGE_LOAD : STAGE_INIT;
    else if (has_function(frames, "__dls3"))
        startup->stage = STAGE_LOAD;
    else
        startup->stage_assumed = true;
}

struct startup startup_examine(struct target *target, const struct frames *frames)
{
    SCRATCH_ARENA(scratch);
    const struct process *process = target->process;
    struct examined_file file = {.arena = &scratch};
    struct startup startup = {.stage = STAGE_MAIN};
    bool in_main = has_function(frames, "main") || has_function(frames, "__libc_start_call_main");
    bool starting = false;
    /* From the outside in, so that the innermost constructor of a nested dlopen wins. */
    for (size_t i = frames->count; i--;) {
        const struct frame *frame = &frames->at[i];
        bool from_loader = i + 1 < frames->count && frame[1].in_loader, several = false;
        if (!may_be_entry(process, frames, i) || ((in_main || starting) && !from_loader))
            continue;
        examine_file(&file, target->memory, frame);
        const struct extent *function = function_at(&file.functions, frame->offset - (i > 0));
        const struct entry_point *entry =
            function ? entry_point_for(&file, function, &several) : NULL;
        if (function && !starting && text_equal(frame->object, process->path) &&
            is_main(&file, function))
            in_main = true;
        else if (entry) {
            bool resolver = entry->kind == CONSTRUCTOR_IFUNC_RESOLVER;
            startup.stage = in_main ? STAGE_MAIN : resolver && !starting ? STAGE_LOAD : STAGE_INIT;
            starting = true;
            startup.culprit = (struct culprit){
                .known = true,
                .constructor = {.object = frame->object,
                                .offset = several ? function->start : entry->address,
                                .kind = entry->kind,
                                .index = entry->index},
                .relocating =
                    resolver ? object_being_relocated(process, entry, frames, frame) : NULL};
        }
    }
    binary_close(&file.binary);
    if (starting)
        constructor_name(target->arena, process, &startup.culprit.constructor);
    else if (!in_main)
        stage_from_callers(frames, &startup);
    return startup;
}

struct startup startup_examine_first_thread(struct symbolizer *symbolizer)
{
    const struct target_thread *first = target_threads(symbolizer->target)->at;
    if (!first->has_registers)
        return (struct startup){.stage = STAGE_MAIN, .stage_assumed = true};
    struct raw_stack stack = backtrace_unwind(symbolizer->target->memory, &first->registers);
    struct frames frames = backtrace_describe(symbolizer, &stack);
    struct startup startup = startup_examine(symbolizer->target, &frames);
    startup.culprit.known &= startup.stage < STAGE_MAIN;
    startup.culprit.on_other_thread = startup.culprit.known;
    return startup;
}

/* A plug-in's constructor can be on any thread, but only the first shows whether main has begun. */
void startup_examine_threads(struct target *target)
{
    struct process *process = target->process;
    if (!process->audited) {
        process->outcome.stage = STAGE_MAIN;
        process->outcome.stage_assumed = true;
    }
    vec_each (group, &process->snapshot.threads) {
        bool first = group->thread == process->pid, under_loader = false;
        vec_each (frame, &group->backtrace)
            under_loader |= frame->in_loader;
        if (!first && (!under_loader || process->culprit.known))
            continue;
        struct startup seen = startup_examine(target, &group->backtrace);
        if (first && !process->audited) {
            process->outcome.stage = seen.stage;
            process->outcome.stage_assumed = seen.stage_assumed;
        }
        if (first || seen.culprit.known)
            process->backtrace = group->backtrace;
        process->culprit = seen.culprit;
    }
}
