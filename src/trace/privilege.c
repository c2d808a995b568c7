/* The kernel has dropped the privileges by the time of the exec stop, so letting go is too late.
 * We let the program run to its first system call, make that the same exec again, and let go. */
#include "trace/privilege.h"

#include <elf.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/exec/initial_stack.h"
#include "trace/hold.h"
#include "trace/thread.h"

struct repeated_exec {
    pid_t pid;
    struct initial_stack block;
    const char *path;
};

/* After fexecve, or for a script, the name that exec was given does not lead to the program. */
static void find_program(struct arena *arena, void *state)
{
    struct repeated_exec *exec = state;
    const char *given =
        initial_stack_string(&exec->block, initial_stack_auxiliary(&exec->block, AT_EXECFN));
    const char *exe = proc_path(arena, exec->pid, "exe"), *real = file_link_target(arena, exe);
    if (given && !text_starts(given, "/dev/fd/") && !text_starts(given, "/proc/") &&
        file_same(path_from(arena, proc_path(arena, exec->pid, "cwd"), given), exe))
        exec->path = given;
    else if (real && file_same(real, exe))
        exec->path = real;
}

static void aim_at_exec(struct tracer *tracer, struct tracee *tracee)
{
    (void)tracer;
    const struct repeated_exec *exec = tracee->hold->state;
    const struct initial_stack *block = &exec->block;
    struct registers call = tracee->first_call.entry;
    size_t size = strlen(exec->path) + 1;
    uint64_t place = arch_sp(&call) - arch_of(&call)->red_zone - size;
    if (pwrite(block->memory, exec->path, size, (off_t)place) != (ssize_t)size)
        return;
    arch_replace_system_call(
        &call, SYSTEM_CALL_EXECVE,
        (uint64_t[3]){place, block->address + block->word_size,
                      block->address + block->environment_at * block->word_size});
    arch_repeat_system_call(&call);
    registers_set(exec->pid, &call);
}

static void on_stack_uncovered(struct tracer *tracer, struct tracee *tracee, int64_t result)
{
    (void)result;
    static const struct worker_part finding = {.what = "the path of a privileged program"};
    pid_t pid = tracee->process.pid;
    const char *path = proc_link(&tracee->arena, pid, "exe");
    tracee->process.path = path ? path : tracee->process.path;
    struct repeated_exec *exec = hold_begin(tracer, tracee, pid, sizeof *exec);
    struct hold *hold = tracee->hold;
    *exec = (struct repeated_exec){.pid = pid, .path = "/proc/self/exe"};
    if (initial_stack_read(&hold->scratch, &hold->scratch, hold->memory, &tracee->first_call.start,
                           &exec->block))
        hold_run(tracee, &finding, find_program, aim_at_exec);
}

/* A program that its user may run but not read, as sudo often is, hides its stack from a tracer.
 * It has our own privileges only at this point, so it may as well show us its arguments. */
void privilege_restore(struct tracee *tracee)
{
    tracee->first_call = (struct first_call){
        FIRST_CALL_AWAITED, SYSTEM_CALL_PRCTL, {PR_SET_DUMPABLE, 1}, .then = on_stack_uncovered};
    registers_get(tracee->process.pid, &tracee->first_call.start);
    tracee->process.traced = false;
    tracee->process.is_privileged = true;
    tracee_let_go(tracee, "all but its status", "it is privileged or unreadable");
}
