/* Every case here is one where the auditor, or ptrace itself, was seen to change a program. */
#include "trace/exec/executable.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/symbols.h"
#include "model/wire.h"
#include "trace/exec/leak_checker.h"
#include "trace/exec/shell_line.h"

enum { SCRIPT_LINE_LIMIT = 256, SCRIPT_DEPTH = 4 };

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

static void look_for_leak_checker(struct executable *executable, const struct binary *binary,
                                  bool audited)
{
    executable->leak_checker = leak_checker_obstacle(&executable->process, binary, audited);
    if (executable->leak_checker)
        executable->unfit = "a program with a leak checker";
}

static const char *script_of(struct arena *arena, const struct process *process,
                             const struct initial_stack *block)
{
    SCRATCH_ARENA(scratch);
    const char *asked = initial_stack_string(block, initial_stack_auxiliary(block, AT_EXECFN));
    if (!asked || text_starts(asked, "/proc/") || text_starts(asked, "/dev/fd/") ||
        !strings_contain(&process->arguments, asked))
        return NULL;
    const char *path = path_from(&scratch, process->directory, asked);
    return file_same(root_path(&scratch, process->root, path),
                     proc_path(&scratch, process->pid, "exe"))
               ? NULL
               : arena_strdup(arena, path);
}

static uint64_t main_of(const struct binary *binary, const struct initial_stack *block)
{
    uint64_t address;
    char first;
    if (!function_main(binary, &address))
        return 0;
    address += initial_stack_auxiliary(block, AT_ENTRY) - binary->header.e_entry;
    /* This brings the page in, so that setting a breakpoint waits for no file. */
    return pread(block->memory, &first, 1, (off_t)address) == 1 ? address : 0;
}

/* No host is that old, but an image may be. Such a loader is installed as ld-2.12.so. */
static bool has_older_glibc(const struct process *process)
{
    SCRATCH_ARENA(scratch);
    const char *loader = root_real_path(&scratch, process->root, process->image.interpreter);
    const char *release = loader ? strstr(path_base(loader), "-2.") : NULL;
    return release && strverscmp(release, "-2.17") < 0;
}

static void find_way_in(struct arena *arena, struct executable *executable,
                        const struct initial_stack *block, const struct auditor_file *auditor)
{
    const struct process *process = &executable->process;
    executable->reach = initial_stack_auxiliary(block, AT_SECURE)
                            ? REACH_NONE
                            : auditor_file_reach(auditor, process);
    if (executable->reach == REACH_NONE)
        executable->unfit = "a process of another user, or in a container without /proc";
    else if (process->root && has_older_glibc(process))
        executable->unfit = "a program whose glibc is older than 2.17";
    else if (executable->reach == REACH_BY_COPY && !auditor->image.size)
        executable->auditor_image = auditor_file_read_image(arena, auditor);
}

void executable_of_process(struct arena *arena, struct executable *executable,
                           const struct initial_stack *block, const struct auditor_file *auditor,
                           bool find_main)
{
    SCRATCH_ARENA(scratch);
    AUTO_BINARY(binary);
    struct process *process = &executable->process;
    const char *exe = proc_path(&scratch, process->pid, "exe");
    if (!(executable->readable = binary_open(&binary, exe, NULL)))
        return;
    executable->privileged = auditor_file_is_barred_by_privilege(exe);
    binary.root = process->root = proc_root(arena, process->pid, NULL);
    process->script = script_of(arena, process, block);
    image_describe(arena, &binary, &process->image, &executable->traits);
    executable->unfit = unfit_kind(process, &executable->traits);
    if (!executable->unfit && auditor->name)
        find_way_in(arena, executable, block, auditor);
    look_for_leak_checker(executable, &binary, !executable->unfit && auditor->name);
    executable->line_count = shell_line_find(&binary, process->path);
    if (executable->line_count)
        executable->line_count += initial_stack_auxiliary(block, AT_ENTRY) - binary.header.e_entry;
    executable->main = find_main ? main_of(&binary, block) : 0;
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

void executable_of_path(struct arena *arena, struct executable *executable)
{
    AUTO_BINARY(binary);
    struct process *process = &executable->process;
    const char *program = process->path, *interpreter;
    for (int depth = 0; depth < SCRIPT_DEPTH && (interpreter = interpreter_of(arena, program));
         depth++)
        program = interpreter;
    if ((executable->readable = binary_open(&binary, program, NULL))) {
        process->script = program == process->path ? NULL : process->path;
        image_describe(arena, &binary, &process->image, &executable->traits);
        const char *real = file_real_path(arena, program);
        process->path = real ? real : program;
    }
    executable->privileged = auditor_file_is_barred_by_privilege(program);
    executable->unfit =
        executable->privileged ? "a privileged program" : unfit_kind(process, &executable->traits);
    if (executable->readable)
        look_for_leak_checker(executable, &binary, true);
}
