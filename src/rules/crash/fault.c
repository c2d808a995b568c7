/* Shared wording, so that every finding about a crash reads alike. */
#include "rules/crash/fault.h"

#include <inttypes.h>
#include <signal.h>

#include "base/text.h"

enum { NULL_PAGES = 65536, FRAME_LIMIT = 10, OUTER_FRAMES = 3, FRAME_CHARACTERS = 220 };

bool fault_is_own(const struct process *process)
{
    const struct fault *fault = &process->fault;
    return signal_is_crash(fault->signal) && fault->sender != SENDER_JOB &&
           fault->sender != SENDER_OUTSIDE;
}

/* What libc found, if it aborted on a check of its own. */
static const char *damage_words(const struct process *process)
{
    static const char *const heap[] = {
        "malloc_printerr", "free",          "cfree",         "malloc",         "calloc", "realloc",
        "__libc_free",     "__libc_malloc", "__libc_calloc", "__libc_realloc", NULL};
    static const char *const overflow[] = {"__stack_chk_fail", "__chk_fail", NULL};
    vec_each (frame, &process->backtrace) {
        if (!frame->in_runtime)
            break;
        if (text_starts_any(frame->function, heap))
            return "the allocator, which found the heap damaged: by a double free, a bad pointer "
                   "or an overrun";
        if (text_starts_any(frame->function, overflow))
            return "a check that found a buffer overrun";
    }
    return NULL;
}

bool fault_is_accident(const struct process *process)
{
    const struct fault *fault = &process->fault;
    if (fault->signal == SIGABRT)
        return fault_is_own(process) && damage_words(process);
    return fault_is_own(process) && fault->sender != SENDER_SELF;
}

bool fault_in_start_up(const struct process *process)
{
    return process->culprit.known || process->outcome.stage == STAGE_INIT;
}

static bool fault_is_null_pointer(const struct process *process)
{
    const struct fault *fault = &process->fault;
    return fault->signal == SIGSEGV && fault->memory == MEMORY_UNMAPPED &&
           fault->address < NULL_PAGES;
}

const struct frame *fault_frame(const struct process *process)
{
    /* These are listed like any library, but only carry out a STOP or an I/O statement. */
    static const char *const fortran[] = {"libgfortran", "libifcore", "libflang", "libnvf.", NULL};
    vec_each (frame, &process->backtrace)
        if (frame->object && !frame->in_runtime &&
            !text_starts_any(path_base(frame->object), fortran))
            return frame;
    vec_each (frame, &process->backtrace)
        if (frame->object && !frame->in_runtime)
            return frame;
    vec_each (frame, &process->backtrace)
        if (frame->object)
            return frame;
    return NULL;
}

const char *fault_constructor_words(struct arena *arena, const struct process *process)
{
    const struct constructor *constructor = &process->culprit.constructor;
    if (!process->culprit.known)
        return arena_printf(arena, "start-up code of %s", path_base(process->path));
    return arena_printf(arena, "%s %s of %s",
                        constructor->kind == CONSTRUCTOR_IFUNC_RESOLVER ? "IFUNC resolver"
                                                                        : "constructor",
                        constructor_words(arena, constructor), path_base(constructor->object));
}

static const char *bad_access_words(struct arena *arena, const struct process *process)
{
    const struct fault *fault = &process->fault;
    bool jumped = process->backtrace.count && process->backtrace.at[0].address == fault->address;
    const char *home =
        fault->memory_object ? arena_printf(arena, " in %s", path_base(fault->memory_object)) : "";
    if (fault->code == SI_KERNEL)
        return "a general protection fault: a wild pointer, or a misaligned or privileged "
               "instruction";
    if (fault_is_null_pointer(process))
        return jumped
                   ? "a call through a null pointer"
                   : arena_printf(arena, "an access through a null pointer (address 0x%" PRIx64 ")",
                                  fault->address);
    if (jumped)
        return arena_printf(arena, "a jump to 0x%" PRIx64 "%s, where there is no code",
                            fault->address, home);
    if (fault->memory == MEMORY_READ_ONLY || fault->memory == MEMORY_CODE)
        return arena_printf(
            arena, "a write to read-only data%s, such as a string literal or a constant", home);
    return arena_printf(arena, "an access to 0x%" PRIx64 ", which is %s", fault->address,
                        fault->memory == MEMORY_UNMAPPED ? "not mapped" : "protected");
}

static const char *arithmetic_words(int code)
{
    switch (code) {
    case FPE_INTDIV:
        return "an integer division by zero (or of the most negative number by -1)";
    case FPE_FLTDIV:
        return "a floating-point division by zero, with traps enabled";
    case FPE_FLTOVF:
        return "a floating-point overflow, with traps enabled";
    case FPE_FLTINV:
        return "an invalid floating-point operation, with traps enabled";
    default:
        return "an arithmetic exception";
    }
}

/* "a write to read-only data in libx.so" */
static const char *fault_words(struct arena *arena, const struct process *process)
{
    const struct fault *fault = &process->fault;
    if (fault->signal == SIGSYS && fault->sender != SENDER_SELF)
        return "a system call that a seccomp filter forbids";
    if (fault->sender == SENDER_UNKNOWN)
        return "a fault whose details were not seen";
    if (fault->signal == SIGABRT && damage_words(process))
        return damage_words(process);
    if (fault->sender != SENDER_KERNEL)
        return fault->signal == SIGABRT ? "a call of abort, as after a failed assertion or check"
                                        : "a signal that the program raised itself";
    switch (fault->signal) {
    case SIGSEGV:
        return bad_access_words(arena, process);
    case SIGBUS:
        if (!fault->memory_object)
            return "a bus error: a wild stack or frame pointer, or memory that cannot be had";
        return arena_printf(
            arena,
            "an access to a part of %s that is gone: the file is cut short, or its disk is full",
            fault->memory_object);
    case SIGFPE:
        return arithmetic_words(fault->code);
    case SIGILL:
        vec_each (extension, &process->crash.extensions)
            if (!extension->usable)
                return arena_printf(arena, "an instruction of %s, which this CPU lacks",
                                    extension->name);
        return process->crash.trap ? "a trap that was compiled in" : "an illegal instruction";
    default:
        return "a breakpoint instruction, with no debugger to take it";
    }
}

static const char *array_words(struct arena *arena, const struct constructor *constructor)
{
    if (constructor->kind == CONSTRUCTOR_INIT)
        return "the DT_INIT function";
    return arena_printf(arena, "entry %d in the %s", constructor->index,
                        constructor->kind == CONSTRUCTOR_INIT_ARRAY ? "DT_INIT_ARRAY"
                                                                    : "DT_PREINIT_ARRAY");
}

static void tell_origin(const struct inquiry *inquiry, struct finding *finding,
                        const struct object *object)
{
    struct arena *arena = inquiry->arena;
    const char *name = path_base(object->path);
    if (object->preloaded)
        finding_evidence(arena, finding, "%s came from LD_PRELOAD: the program did not ask for it.",
                         name);
    else if (object->opened_later)
        finding_evidence(arena, finding, "%s was being loaded by dlopen%s%s.", name,
                         object->needed_by ? ", for " : "",
                         object->needed_by ? path_base(object->needed_by) : "");
    else if (object->needed_by)
        finding_evidence(arena, finding, "%s is needed by %s.", name, object->needed_by);
}

/* MPI_Init asks for hundreds of optional variables, so in a rank the last one means nothing. */
static bool may_lack_variable(const struct process *process)
{
    return process->culprit.null_variable &&
           (fault_in_start_up(process) ||
            (fault_is_null_pointer(process) && !process->rank.launcher));
}

void fault_tell_constructor(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct culprit *culprit = &process->culprit;
    const char *name = culprit->known ? constructor_words(arena, &culprit->constructor) : NULL;
    if (!culprit->known) {
        if (process->outcome.stage == STAGE_INIT)
            finding_evidence(arena, finding,
                             "main had not begun. Which constructor was running is not known.");
    } else if (culprit->constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER) {
        finding_evidence(arena, finding,
                         "The IFUNC resolver %s of %s was called while %s was being relocated.",
                         name, culprit->constructor.object,
                         culprit->relocating ? culprit->relocating : "an object");
    } else {
        finding_evidence(arena, finding, "%s %s, %s of %s%s.",
                         culprit->on_other_thread ? "Another thread was running the constructor"
                                                  : "The running constructor was",
                         name, array_words(arena, &culprit->constructor),
                         culprit->constructor.object,
                         process->outcome.stage < STAGE_MAIN ? "; main had not begun" : "");
    }
    const struct object *object =
        culprit->known ? process_object(process, culprit->constructor.object) : NULL;
    if (object)
        tell_origin(inquiry, finding, object);
    if (may_lack_variable(process))
        finding_evidence(arena, finding, "Before that, getenv(\"%s\") had returned null.",
                         culprit->null_variable);
}

static bool is_worth_listing(const struct frame *frame, bool runtime_too)
{
    return frame->object && (runtime_too || !frame->in_runtime);
}

void fault_tell_frames(struct arena *arena, struct finding *finding, const struct frames *frames)
{
    size_t total = 0, seen = 0;
    vec_each (frame, frames)
        total += is_worth_listing(frame, false);
    bool runtime_too = total == 0;
    vec_each (frame, frames)
        total += runtime_too && frame->object;
    vec_each (frame, frames) {
        bool shown = seen < FRAME_LIMIT - OUTER_FRAMES || seen + OUTER_FRAMES >= total;
        if (is_worth_listing(frame, runtime_too)) {
            if (shown)
                finding_evidence(arena, finding, "  %s %s%s", seen ? "from" : "in  ",
                                 text_shorten(arena, frame_words(arena, frame), FRAME_CHARACTERS),
                                 frame->inlined ? ", inlined" : "");
            else if (seen == FRAME_LIMIT - OUTER_FRAMES)
                finding_evidence(arena, finding, "  (more frames: see -v)");
            seen++;
        }
        if (frame->repeats && shown && seen)
            finding_evidence(arena, finding, "  (%s)", frame_repeat_words(arena, frame));
    }
}

void fault_tell(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct frame *frame = fault_frame(process), *innermost = process->backtrace.at;
    bool in_library_call = frame && innermost != frame && innermost->function &&
                           fault_is_accident(process) && process->fault.signal != SIGABRT;
    if (frame)
        finding->subject = frame->object;
    finding_evidence(
        arena, finding, "%s came from %s%s%s.", text_signal(arena, process->fault.signal),
        fault_words(arena, process), in_library_call ? ", inside " : "",
        in_library_call ? text_shorten(arena, innermost->function, FRAME_CHARACTERS) : "");
    if (process->fault.handled)
        finding_evidence(arena, finding,
                         "The program's handler took the signal and did not recover: it %s.",
                         outcome_words(arena, &process->outcome));
    fault_tell_constructor(inquiry, finding);
    fault_tell_frames(arena, finding, &process->backtrace);
    if (!process->backtrace.count)
        finding_evidence(arena, finding, "There is no backtrace: cudiag could not look inside it.");
}

static void fix_preload(const struct inquiry *inquiry, struct finding *finding,
                        const struct object *object)
{
    struct arena *arena = inquiry->arena;
    struct strings others = {0};
    struct strings entries =
        text_split(arena, strings_value(&inquiry->process->environment, "LD_PRELOAD"), ": ");
    vec_each (entry, &entries)
        if (**entry && !text_equal(path_base(*entry), path_base(object->path)))
            vec_add(arena, &others, *entry);
    const char *value = strings_join(arena, &others, ":");
    finding_fix(arena, finding, "run without %s: %s%s", path_base(object->path),
                *value ? "export LD_PRELOAD=" : "unset LD_PRELOAD",
                *value ? text_quote(arena, value) : "");
    vec_add(arena, &finding->remedy.variables,
            *value ? arena_printf(arena, "LD_PRELOAD=%s", value) : "LD_PRELOAD");
}

void fault_fix_constructor(const struct inquiry *inquiry, struct finding *finding)
{
    const struct process *process = inquiry->process;
    const struct culprit *culprit = &process->culprit;
    const struct object *object =
        culprit->known ? process_object(process, culprit->constructor.object) : NULL;
    if (may_lack_variable(process))
        finding_fix(inquiry->arena, finding, "if it needs the variable %s, set that",
                    culprit->null_variable);
    if (object && object->preloaded)
        fix_preload(inquiry, finding, object);
}

void fault_fix_by_debugging(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct frame *frame = fault_frame(process);
    if (process->fault.signal == SIGABRT && damage_words(process))
        finding_fix(arena, finding,
                    "the damage was done earlier: -fsanitize=address or valgrind finds where");
    if (!frame)
        finding_fix(arena, finding,
                    "get a backtrace from a core file (ulimit -c unlimited), or from the program's "
                    "own report");
    else if (frame->in_runtime)
        finding_fix(arena, finding,
                    "the caller left no frame: rebuild %s with -g -fno-optimize-sibling-calls",
                    process->culprit.known ? path_base(process->culprit.constructor.object)
                                           : "the program and its libraries");
    else if (frame->file)
        finding_fix(arena, finding, "start from %s:%d", frame->file, frame->line);
    else if (frame->function)
        finding_fix(
            arena, finding,
            "start from %s; rebuild %s with -g for the source line, or send its maker this report",
            text_shorten(arena, frame->function, FRAME_CHARACTERS), path_base(frame->object));
    else
        finding_fix(
            arena, finding,
            "%s is stripped: install its debug symbols, or send its maker the offset 0x%" PRIx64
            "%s%s",
            path_base(frame->object), frame->offset, frame->build_id ? " and the build id " : "",
            frame->build_id ? frame->build_id : "");
}
