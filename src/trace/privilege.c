/* The kernel has dropped the privileges by the time of the exec stop, so letting go is too late.
 * We let the program run to its first system call, make that the same exec again, and let go. */
#include "trace/privilege.h"

#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "trace/initial_stack.h"

/* False if the thread dies first. Its death is left for the supervisor to collect. */
static bool run_to_system_call(pid_t pid, struct registers *registers)
{
    for (long signal = 0; ptrace(PTRACE_SYSCALL, pid, NULL, signal) == 0;) {
        siginfo_t event;
        int status;
        if (waitid(P_PID, pid, &event, WEXITED | WSTOPPED | WNOWAIT) ||
            event.si_code != CLD_TRAPPED || waitpid(pid, &status, __WALL) != pid)
            return false;
        if (WSTOPSIG(status) == (SIGTRAP | 0x80))
            return registers_get(pid, registers);
        signal = status >> 16 ? 0 : WSTOPSIG(status);
    }
    return false;
}

/* A program that its user may run but not read, as sudo often is, hides its stack from a tracer.
 * It has our own privileges only at this point, so it may as well show us its arguments. */
static bool uncover_stack(pid_t pid, struct registers entry)
{
    arch_replace_system_call(&entry, SYSTEM_CALL_PRCTL, (uint64_t[3]){PR_SET_DUMPABLE, 1});
    return registers_set(pid, &entry) && run_to_system_call(pid, &entry);
}

/* After fexecve, or for a script, the name that exec was given does not lead to the program. */
static const char *path_to_program(struct arena *arena, pid_t pid, const char *given)
{
    const char *exe = proc_path(arena, pid, "exe"), *real = file_link_target(arena, exe);
    if (given && !text_starts(given, "/dev/fd/") && !text_starts(given, "/proc/") &&
        file_same(path_from(arena, proc_path(arena, pid, "cwd"), given), exe))
        return given;
    return real && file_same(real, exe) ? real : "/proc/self/exe";
}

static void aim_at_exec(pid_t pid, const struct registers *start, struct registers *call)
{
    SCRATCH_ARENA(scratch);
    struct initial_stack block;
    AUTO_CLOSE int memory = proc_open_memory(pid);
    if (!initial_stack_read(&scratch, &scratch, memory, start, &block))
        return;
    const char *path = path_to_program(
        &scratch, pid, initial_stack_string(&block, initial_stack_auxiliary(&block, AT_EXECFN)));
    size_t size = strlen(path) + 1;
    uint64_t place = arch_sp(call) - arch_of(call)->red_zone - size;
    if (pwrite(memory, path, size, (off_t)place) == (ssize_t)size)
        arch_replace_system_call(
            call, SYSTEM_CALL_EXECVE,
            (uint64_t[3]){place, block.address + block.word_size,
                          block.address + block.environment_at * block.word_size});
}

const char *privilege_restore(struct arena *arena, pid_t pid)
{
    struct registers start, call;
    bool alive = registers_get(pid, &start);
    do
        alive = alive && run_to_system_call(pid, &call);
    while (alive && !arch_at_system_call_entry(&call));
    const char *path = NULL;
    if (alive && uncover_stack(pid, call)) {
        path = proc_link(arena, pid, "exe");
        aim_at_exec(pid, &start, &call);
        arch_repeat_system_call(&call);
        registers_set(pid, &call);
    }
    ptrace(PTRACE_DETACH, pid, NULL, NULL);
    return path;
}
