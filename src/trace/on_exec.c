/* Every case here is one where the auditor, or ptrace itself, was seen to change a program. */
#include "trace/on_exec.h"

#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/image.h"
#include "elf/symbols.h"
#include "model/known_object.h"
#include "trace/initial_stack.h"
#include "trace/leak_checker.h"
#include "trace/privilege.h"

enum { SCRIPT_LINE_LIMIT = 256, SCRIPT_DEPTH = 4, SPARE_DESCRIPTORS = 16 };

static const char with_leak_checker[] = "a program with a leak checker";

/* What kind of program this is, if it is one that the auditor cannot enter. */
static const char *unfit_kind(const struct process *process, const struct traits *traits)
{
    if (process->image.kind == IMAGE_STATIC)
        return "a static program";
    if (process->image.kind == IMAGE_LOADER)
        return "a program that is started through the loader";
    if (process->image.kind != IMAGE_DYNAMIC)
        return "a file with no program interpreter";
    if (!traits->uses_native_glibc)
        return process->image.bits == 32 ? "a 32-bit program" : "a program that does not use glibc";
    if (strings_value(&process->private_environment, "LD_TRACE_LOADED_OBJECTS"))
        return "a run that only lists libraries";
    const char *const *last = vec_last(&process->private_environment);
    return last && text_starts(*last, WIRE_VARIABLE) ? "a program under another cudiag" : NULL;
}

/* Reading a crashed process takes descriptors too. */
static bool can_spare_descriptor(void)
{
    struct rlimit limit;
    AUTO_CLOSE int lowest_free = dup(STDERR_FILENO);
    return lowest_free >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)lowest_free + SPARE_DESCRIPTORS < limit.rlim_cur;
}

static struct strings prepare_auditor(struct tracer *tracer, struct tracee *tracee,
                                      const char *unfit)
{
    unsigned flags = (tracee->process.traced ? WIRE_TRACED : 0) |
                     (tracee->stops_at_main ? WIRE_STOP_AT_MAIN : 0);
    if (!tracer->preload.name)
        tracee_note_unseen(tracee, "constructors: " PRELOAD_MODULE_NAME
                                   " is missing from this installation");
    else if (unfit)
        tracee_note_unseen(
            tracee,
            arena_printf(&tracee->arena, "constructors: the auditor cannot enter %s", unfit));
    else if (!tracer->has_proc)
        tracee_note_unseen(tracee, "constructors: the auditor needs /proc");
    else if (!can_spare_descriptor())
        tracee_note_unseen(tracee, "constructors: cudiag is short of descriptors (ulimit -n)");
    else if (!(tracee->log = log_create(flags)))
        tracee_note_unseen(tracee, "constructors: there is no shared memory for the auditor");
    if (!tracee->log)
        return (struct strings){0};
    return log_variables(&tracee->arena, tracee->log, &tracee->process.private_environment,
                         tracer->preload.name, tracer->audit.name);
}

/* Behind a script, `main` means that of the program which the script is there to start. */
static bool should_stop_at_main(const struct tracer *tracer, const struct process *process,
                                bool first)
{
    if (!tracer->request->stop_at_main)
        return false;
    if (!process->traced || !tracer->request->follow)
        return true;
    if (known_object_is(process->path, KNOWN_WRAPPER))
        return false;
    if (first && !process->script)
        return true;
    return !known_object_is(process->path, KNOWN_SHELL) &&
           (process->pid == tracer->top || !process_is_system_tool(process));
}

static void refuse_to_run_past_main(struct tracer *tracer, const struct process *process,
                                    const char *why)
{
    tracer->failed = !error_set(tracer->error, "cannot stop %s at main: %s", process->path, why);
    tracer_impose_end(tracer, ENDING_STOPPED_AT_MAIN);
}

/* A breakpoint can upset a program that lives on, so it is used only where the run ends there. */
static void break_at_main(struct tracer *tracer, struct tracee *tracee, const struct binary *binary,
                          const struct initial_stack *block)
{
    uint64_t address;
    if (tracee->process.image.kind == IMAGE_LIBRARY)
        return;
    if (function_main(binary, &address)) {
        tracee->breakpoint =
            address + initial_stack_auxiliary(block, AT_ENTRY) - binary->header.e_entry;
        const struct breakpoint *trap = &arch_running(tracee->process.image.bits)->breakpoint;
        if (pwrite(block->memory, trap->bytes, trap->size, (off_t)tracee->breakpoint) ==
            (ssize_t)trap->size)
            return;
    }
    refuse_to_run_past_main(tracer, &tracee->process, "it has no main that cudiag can find");
}

static void describe_start(struct tracee *tracee, const struct initial_stack *block)
{
    struct arena *arena = &tracee->arena;
    struct process *process = &tracee->process;
    process->arguments = block->arguments;
    process->private_environment = block->environment;
    process->limits = proc_limits(process->pid);
    tracee->loader_address = initial_stack_auxiliary(block, AT_BASE);
    const char *asked = initial_stack_string(block, initial_stack_auxiliary(block, AT_EXECFN));
    if (!asked || text_starts(asked, "/proc/") || text_starts(asked, "/dev/fd/"))
        return;
    asked = path_from(arena, process->directory, asked);
    if (strings_contain(&process->arguments,
                        initial_stack_string(block, initial_stack_auxiliary(block, AT_EXECFN))) &&
        !file_same(root_path(arena, process->root, asked), proc_path(arena, process->pid, "exe")))
        process->script = asked;
}

static bool detach(struct tracee *tracee, const char *what)
{
    ptrace(PTRACE_DETACH, tracee->process.pid, NULL, NULL);
    tracee->process.traced = false;
    tracee_note_unseen(tracee, what);
    return false;
}

static bool detach_with_privileges(struct tracer *tracer, struct tracee *tracee)
{
    struct process *process = &tracee->process;
    process->path = process->path ? process->path : "(a program that cannot be read)";
    if (tracee->stops_at_main) {
        refuse_to_run_past_main(tracer, process, "it is privileged or unreadable");
        return true;
    }
    const char *path = privilege_restore(&tracee->arena, process->pid);
    process->path = path ? path : process->path;
    return detach(tracee,
                  "all but its status: it is privileged or unreadable, so cudiag let go of it");
}

static const char *unfit_process(const struct tracer *tracer, const struct process *process,
                                 const struct traits *traits, const struct initial_stack *block)
{
    const char *unfit = unfit_kind(process, traits);
    if (!unfit && tracer->preload.name &&
        (initial_stack_auxiliary(block, AT_SECURE) ||
         !auditor_file_reaches(&tracer->preload, process)))
        return "a process of another user or container";
    return unfit;
}

static void enter(struct tracer *tracer, struct tracee *tracee, const struct traits *traits,
                  const char *unfit, const struct initial_stack *block, struct registers *registers)
{
    pid_t pid = tracee->process.pid;
    struct strings variables = prepare_auditor(tracer, tracee, unfit);
    if (variables.count)
        initial_stack_extend(block, pid, registers, &variables);
    bool follow = tracer->request->follow && !tracer->request->pid;
    if (!tracer->request->follow)
        tracee_note_unseen(tracee, "its children, if it had any: --no-follow");
    else if (follow && traits->uses_ptrace)
        tracee_note_unseen(tracee, "its children: it uses ptrace, so they were left to it");
    tracee->ptrace_options = tracer_ptrace_options(follow && !traits->uses_ptrace);
    ptrace(PTRACE_SETOPTIONS, pid, NULL, tracee->ptrace_options);
}

/* The loader takes the last of two settings, and an empty one as none. */
static bool apply_remedy(struct tracee *tracee, const struct remedy *remedy, struct arena *scratch,
                         struct registers *registers, struct initial_stack *block)
{
    pid_t pid = tracee->process.pid;
    return !remedy || !text_equal(remedy->program, tracee->process.path) ||
           (initial_stack_extend(block, pid, registers, &remedy->variables) &&
            initial_stack_read(&tracee->arena, scratch, block->memory, registers, block));
}

bool on_exec(struct tracer *tracer, struct thread *thread, bool first)
{
    SCRATCH_ARENA(scratch);
    AUTO_BINARY(binary);
    struct tracee *tracee = thread->tracee;
    struct process *process = &tracee->process;
    struct registers registers;
    struct initial_stack block;
    struct traits traits;
    const char *exe = proc_path(&scratch, thread->id, "exe");
    AUTO_CLOSE int memory = proc_open_memory(thread->id);
    process->outcome.stage = STAGE_LOAD;
    process->path = file_link_target(&tracee->arena, exe);
    process->directory = proc_link(&tracee->arena, thread->id, "cwd");
    bool readable = process->path && binary_open(&binary, exe, NULL) &&
                    registers_get(thread->id, &registers) &&
                    initial_stack_read(&tracee->arena, &scratch, memory, &registers, &block) &&
                    apply_remedy(tracee, tracer->request->remedy, &scratch, &registers, &block);
    if (readable) {
        /* A static program needs no other file before it is stopped, and its root is looked up
         * then. */
        if (binary_interpreter(&binary))
            binary.root = process->root = proc_root(&tracee->arena, thread->id);
        describe_start(tracee, &block);
        image_describe(&tracee->arena, &binary, &process->image, &traits);
    }
    tracee->stops_at_main = readable ? should_stop_at_main(tracer, process, first)
                                     : first && tracer->request->stop_at_main;
    if (!readable || auditor_file_is_barred_by_privilege(exe))
        return detach_with_privileges(tracer, tracee);
    if (!first && !tracer->request->follow)
        return detach(tracee, "all but its status: --no-follow");
    const char *unfit = unfit_process(tracer, process, &traits, &block);
    const char *checker = leak_checker_obstacle(process, &binary, !unfit && tracer->preload.name);
    if (checker && !tracee->stops_at_main)
        return detach(tracee,
                      arena_printf(&tracee->arena, "all but its status: %s, so cudiag let go of it",
                                   checker));
    tracee->starts_through_libc = traits.starts_through_libc;
    enter(tracer, tracee, &traits, checker ? with_leak_checker : unfit, &block, &registers);
    if (tracee->stops_at_main && !(tracee->log && traits.starts_through_libc))
        break_at_main(tracer, tracee, &binary, &block);
    return true;
}

void on_exec_expected(struct tracer *tracer, struct tracee *tracee)
{
    struct arena *arena = &tracee->arena;
    struct process *process = &tracee->process;
    const struct trace_request *request = tracer->request;
    process->directory = request->directory ? request->directory : file_real_path(arena, ".");
    process->path = path_from(arena, process->directory, request->path);
    process->arguments = strings_of(arena, request->argv);
    process->private_environment = strings_of(arena, request->environment);
    process->limits = proc_limits(0);
}

/* The interpreter on a script's first line, or NULL. */
static const char *interpreter_of(struct arena *arena, const char *path)
{
    const char *line = file_read(arena, path, SCRIPT_LINE_LIMIT, NULL);
    if (!text_starts(line, "#!"))
        return NULL;
    line += 2 + strspn(line + 2, " \t");
    return arena_strndup(arena, line, strcspn(line, " \t\n"));
}

char *const *on_exec_untraced(struct tracer *tracer, struct tracee *tracee)
{
    struct arena *arena = &tracee->arena;
    struct process *process = &tracee->process;
    AUTO_BINARY(binary);
    struct traits traits = {0};
    const char *program = process->path, *interpreter, *checker = NULL;
    for (int depth = 0; depth < SCRIPT_DEPTH && (interpreter = interpreter_of(arena, program));
         depth++)
        program = interpreter;
    if (binary_open(&binary, program, NULL)) {
        process->script = program == process->path ? NULL : process->path;
        image_describe(arena, &binary, &process->image, &traits);
        const char *real = file_real_path(arena, program);
        process->path = real ? real : program;
        checker = leak_checker_obstacle(process, &binary, true);
    }
    process->traced = false;
    process->outcome.stage = STAGE_LOAD;
    tracee->starts_through_libc = traits.starts_through_libc;
    tracee->stops_at_main = should_stop_at_main(tracer, process, true);
    struct strings all = strings_of(arena, tracer->request->environment);
    struct strings ours =
        prepare_auditor(tracer, tracee,
                        auditor_file_is_barred_by_privilege(program) ? "a privileged program"
                        : checker                                    ? with_leak_checker
                                  : unfit_kind(process, &traits));
    if (tracee->stops_at_main && !(tracee->log && traits.starts_through_libc))
        refuse_to_run_past_main(tracer, process, "for this kind of program that takes ptrace");
    vec_each (variable, &ours)
        vec_add(arena, &all, *variable);
    return strings_array(arena, &all);
}
