/* Folds first and names afterwards: a name can take milliseconds, and a stack can be a million
 * deep. */
#include "target/backtrace.h"

#include <string.h>
#include <sys/param.h>

#include "base/demangle.h"
#include "base/text.h"
#include "base/worker.h"
#include "model/known_object.h"
#include "model/wire.h"

enum { CYCLE_LIMIT = 32, FEWEST_REPEATS = 3, INNERMOST_KEPT = 96, OUTERMOST_KEPT = 32 };
enum { LINES_LIMIT_S = 10 };

struct folded_frame {
    struct raw_frame raw;
    int cycle, repeats, omitted_after;
};
struct folded_frames VEC(struct folded_frame);

static size_t count_repeats(const struct raw_stack *stack, size_t start, size_t cycle)
{
    const struct raw_frame *frames = stack->frames.at;
    size_t end = start + cycle;
    while (end < stack->frames.count && frames[end].pc == frames[end - cycle].pc)
        end++;
    return (end - start) / cycle;
}

/* The cycle that covers the most frames from `start`; one frame, once, if there is none. */
static size_t find_cycle(const struct raw_stack *stack, size_t start, size_t *repeats)
{
    size_t best = 1;
    *repeats = 1;
    for (size_t cycle = 1; cycle <= CYCLE_LIMIT; cycle++) {
        size_t count = count_repeats(stack, start, cycle);
        if (count >= FEWEST_REPEATS && count * cycle > *repeats * best) {
            best = cycle;
            *repeats = count;
        }
    }
    return best;
}

static struct folded_frames fold(struct arena *arena, const struct raw_stack *stack)
{
    struct folded_frames folded = {0};
    size_t count = stack->frames.count;
    for (size_t at = 0, cycle, repeats; at < count; at += cycle * repeats) {
        if (folded.count >= INNERMOST_KEPT && count - at > OUTERMOST_KEPT) {
            folded.at[folded.count - 1].omitted_after = (int)(count - OUTERMOST_KEPT - at);
            at = count - OUTERMOST_KEPT;
        }
        cycle = find_cycle(stack, at, &repeats);
        for (size_t i = 0; i < cycle; i++) {
            bool closes = repeats > 1 && i + 1 == cycle;
            vec_add(
                arena, &folded,
                {stack->frames.at[at + i], closes ? (int)cycle : 0, closes ? (int)repeats : 0, 0});
        }
    }
    if (stack->cut_short && folded.count)
        folded.at[folded.count - 1].omitted_after = -1;
    return folded;
}

static struct opened_file *open_file(struct symbolizer *symbolizer, const struct loaded_file *file)
{
    vec_each (opened, &symbolizer->files)
        if (opened->file == file)
            return opened;
    struct opened_file *opened = vec_push(symbolizer->target->scratch, &symbolizer->files);
    opened->file = file;
    opened->path = memory_object_path(symbolizer->target->arena, symbolizer->target->memory, file,
                                      symbolizer->target->process);
    const struct object *object = process_object(symbolizer->target->process, opened->path);
    opened->lines_unproved = object && object->lines_unproved;
    debug_open(&opened->debug, file->readable_path);
    return opened;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    vec_each (opened, &symbolizer->files)
        debug_close(&opened->debug);
}

static bool is_runtime_file(const char *path)
{
    return known_object_is(path, KNOWN_LIBC | KNOWN_LIBC_SPLIT | KNOWN_MUSL | KNOWN_LIBSTDCXX |
                                     KNOWN_LIBCXX | KNOWN_LIBGCC | KNOWN_VDSO | KNOWN_AUDITOR);
}

/* Runtime code that lies in the user's own files: std:: templates, and the libc of a
 * static link. */
static bool is_runtime_function(const char *symbol, bool is_static)
{
    static const char *const templates[] = {"_ZSt",
                                            "_ZNSt",
                                            "_ZNKSt",
                                            "_ZNSa",
                                            "_ZNSs",
                                            "_ZNKSs",
                                            "_ZN9__gnu_cxx",
                                            "_ZNK9__gnu_cxx",
                                            "_ZN10__cxxabiv1",
                                            "__libc_csu_init",
                                            "_ZN3std",
                                            "_ZN4core",
                                            "_ZN5alloc",
                                            NULL};
    static const char *const families[] = {
        "__libc_", "__pthread_", "__GI_", "__run_exit", "__assert", "__str", "__mem",
        "__cxa_",  "_IO_",       "_dl_",  "__futex",    "__lll_",   NULL};
    static const char *const functions[] = {"raise",  "gsignal", "abort",     "exit",
                                            "_exit",  "_Exit",   "call_init", "start_thread",
                                            "clone3", "__clone3"};
    for (size_t i = 0; is_static && i < COUNT_OF(functions); i++)
        if (text_equal(symbol, functions[i]))
            return true;
    return text_equal(symbol, "_start") || text_starts_any(symbol, templates) ||
           (is_static && text_starts_any(symbol, families));
}

/* A lambda is inlined into the template that calls it, which then stands for the user's code. */
static bool hides_lambda(const char *symbol, const struct frames *inner)
{
    static const char *const callers[] = {"_ZNSt6thread11_State_impl", "_ZNSt17_Function_handler",
                                          "_ZNSt3__114__thread_proxy",
                                          "_ZNSt3__110__function6__func", NULL};
    vec_each (frame, inner)
        if (frame->object && !frame->in_runtime)
            return false;
    return text_starts_any(symbol, callers);
}

static bool is_loader(const struct symbolizer *symbolizer, const struct opened_file *opened)
{
    const struct process *process = symbolizer->target->process;
    return opened->file->start == symbolizer->target->memory->loader_start ||
           (process->image.kind == IMAGE_LOADER && text_equal(opened->file->path, process->path));
}

static void add_named(struct symbolizer *symbolizer, struct frames *frames, struct frame frame,
                      const char *symbol, const struct frame *source)
{
    static const char *const rust_library[] = {"/rustc/", "library/std/src/", "library/core/src/",
                                               "library/alloc/src/", NULL};
    struct arena *arena = symbolizer->target->arena;
    frame.in_runtime |=
        text_starts_any(source->file, rust_library) ||
        (is_runtime_function(symbol, symbolizer->target->process->image.kind == IMAGE_STATIC) &&
         !hides_lambda(symbol, frames));
    frame.function =
        symbol ? demangle(arena, arena_strndup(arena, symbol, strcspn(symbol, "@"))) : NULL;
    frame.file = source->line ? arena_strdup(arena, source->file) : NULL;
    frame.line = frame.file ? source->line : 0;
    frame.inlined = source->inlined;
    vec_add(arena, frames, frame);
}

/* libdw reads the whole symbol table for each address, and threads share most of their frames. */
static const char *symbol_at(struct symbolizer *symbolizer, const struct opened_file *opened,
                             uint64_t address)
{
    size_t slot = address % COUNT_OF(symbolizer->recent);
    if (symbolizer->recent[slot].address != address) {
        symbolizer->recent[slot].address = address;
        symbolizer->recent[slot].symbol =
            debug_symbol(&opened->debug, address - opened->file->bias);
    }
    return symbolizer->recent[slot].symbol;
}

/* libc's line tables take 60 ms to unpack and those of a Python 200, and the cause is never on
 * their lines. A crash in Python itself may be. */
static bool needs_lines(const struct frame *frame, const struct frames *inner)
{
    if (known_object_is(frame->object, KNOWN_PYTHON))
        vec_each (callee, inner)
            if (!callee->in_runtime)
                return false;
    return !frame->in_runtime;
}

static void describe(struct symbolizer *symbolizer, const struct raw_frame *raw,
                     struct frames *frames)
{
    if (raw->interpreted) {
        vec_add(symbolizer->target->arena, frames, *raw->interpreted);
        return;
    }
    struct frame frame = {
        .address = raw->pc, .stack_pointer = raw->sp, .through_auditor = raw->through_auditor};
    /* A return address may be the first byte of the next function, or of the next line. */
    uint64_t inside = raw->pc - !raw->exact;
    const struct loaded_file *file = memory_file(symbolizer->target->memory, inside);
    if (!file) {
        vec_add(symbolizer->target->arena, frames, frame);
        return;
    }
    const struct opened_file *opened = open_file(symbolizer, file);
    frame.object = opened->path;
    frame.offset = raw->pc - file->bias;
    frame.in_loader = is_loader(symbolizer, opened);
    /* The caller of __libc_start_main is _start, even where it has lost its name. */
    frame.in_runtime =
        frame.in_loader || is_runtime_file(file->path) ||
        (frames->count && text_equal(vec_last(frames)->function, "__libc_start_main"));
    struct frames source = {0};
    static const struct worker_part lines = {.what = "the source lines of ",
                                             .limit_s = LINES_LIMIT_S};
    if (needs_lines(&frame, frames) && !opened->lines_unproved)
        WORKER_PART (&lines, opened->path)
            source = debug_source(symbolizer->target->scratch, &opened->debug, inside - file->bias);
    vec_each (position, &source)
        if (position->inlined)
            add_named(symbolizer, frames, frame, position->function, position);
    /* The names may be in a separate file, on another mount. */
    static const struct worker_part names = {.what = "the function names of "};
    const char *symbol = NULL;
    WORKER_PART (&names, opened->path) {
        symbol = symbol_at(symbolizer, opened, inside);
        frame.build_id = symbol ? NULL : debug_build_id(symbolizer->target->arena, &opened->debug);
    }
    add_named(symbolizer, frames, frame, symbol,
              source.count ? &source.at[source.count - 1] : &(struct frame){0});
}

/* `cycle` counts real frames, and each of those may have become several. */
static int count_with_inlined(const struct frames *frames, int cycle)
{
    int count = 0;
    vec_each_reversed (frame, frames) {
        if (!frame->inlined && cycle-- == 0)
            break;
        count++;
    }
    return count;
}

struct frames backtrace_describe(struct symbolizer *symbolizer, const struct raw_stack *stack)
{
    SCRATCH_ARENA(scratch);
    struct frames frames = {0};
    struct folded_frames folded = fold(&scratch, stack);
    vec_each (frame, &folded) {
        describe(symbolizer, &frame->raw, &frames);
        struct frame *last = &frames.at[frames.count - 1];
        last->cycle = count_with_inlined(&frames, frame->cycle);
        last->repeats = frame->repeats;
        last->omitted_after = frame->omitted_after;
    }
    return frames;
}

static struct raw_stack unwind(struct memory *memory, const struct registers *registers)
{
    enum system_call call = arch_system_call(registers);
    /* libc's tables stop short of the clone call, where two threads share the code. The parent has
     * made no frame. */
    if (call == SYSTEM_CALL_CLONE || call == SYSTEM_CALL_CLONE3) {
        struct registers caller = arch_caller(registers, memory_word(memory, arch_sp(registers)));
        if (memory_kind_at(memory, arch_pc(&caller) + 1) == MEMORY_CODE)
            return unwind_stack(&memory->arena, memory, &caller);
    }
    return unwind_stack(&memory->arena, memory, registers);
}

static bool lies_in_lost_file(struct memory *memory, uint64_t address)
{
    const struct mapping *mapping = memory_mapping(memory, address);
    if (!mapping || !mapping->inode || memory_kind_at(memory, address) != MEMORY_CODE)
        return false;
    const struct loaded_file *file = memory_file(memory, address);
    return text_equal(file ? file->readable_path : memory_readable_path(memory, mapping), NO_FILE);
}

/* Past a frame whose tables are lost with its file, the unwinders could only guess. */
static struct raw_stack as_far_as_known(struct memory *memory, struct raw_stack stack)
{
    vec_each (frame, &stack.frames) {
        if (lies_in_lost_file(memory, frame->pc - !frame->exact)) {
            stack.frames.count = frame - stack.frames.at + 1;
            stack.cut_short = true;
        }
    }
    return stack;
}

static bool is_auditors(struct memory *memory, const struct raw_frame *frame)
{
    const struct loaded_file *file = memory_file(memory, frame->pc - !frame->exact);
    return file && text_starts(path_base(file->path), PRELOAD_MODULE_NAME);
}

/* From frame number `kept` on. */
static struct raw_stack without_auditor(struct memory *memory, struct raw_stack stack, size_t kept)
{
    for (size_t i = kept; i < stack.frames.count; i++)
        if (!is_auditors(memory, &stack.frames.at[i]))
            stack.frames.at[kept++] = stack.frames.at[i];
        else if (kept)
            stack.frames.at[kept - 1].through_auditor = true;
    stack.frames.count = MIN(stack.frames.count, kept);
    return stack;
}

struct raw_stack backtrace_unwind(struct memory *memory, const struct registers *registers)
{
    return without_auditor(memory, as_far_as_known(memory, unwind(memory, registers)), 1);
}

struct raw_stack backtrace_unwind_running(struct memory *memory, const struct registers *registers)
{
    return without_auditor(memory, as_far_as_known(memory, unwind(memory, registers)), 0);
}
