/* Puts together the backtrace, the fault and the constructor that was running. */
#include "trace/autopsy.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "crash/crash.h"
#include "crash/startup.h"
#include "target/backtrace.h"
#include "target/inventory.h"
#include "target/names.h"
#include "trace/loader_message.h"

enum { HALT_MS = 200 };

struct autopsy {
    struct job *job;
    struct member *member;
    struct space *space;
    struct namer *namer;
    int exit_code; /* 0 if it ends by a signal */
};

static void halt_threads(struct job *job, const struct member *member, pid_t except)
{
    EACH_TASK (task, job)
        if (task->member == member && task->traced && task->id != except)
            ptrace(PTRACE_INTERRUPT, task->id, NULL, NULL);
}

static void find_sender(struct job *job, struct member *member, const siginfo_t *info)
{
    struct process *process = &member->process;
    struct fault *fault = &process->fault;
    if (info->si_code > 0 || info->si_code == SI_TIMER) {
        fault->sender = SENDER_KERNEL;
    } else if (info->si_pid == process->pid) {
        fault->sender = SENDER_SELF;
    } else {
        fault->sender = job_task(job, info->si_pid) ? SENDER_JOB : SENDER_OUTSIDE;
        fault->sender_pid = info->si_pid;
        fault->sender_name = proc_name(&member->arena, info->si_pid);
    }
}

static void describe_fault(const struct autopsy *autopsy, const siginfo_t *info)
{
    struct member *member = autopsy->member;
    struct fault *fault = &member->process.fault;
    fault->signal = info->si_signo;
    fault->code = info->si_code;
    find_sender(autopsy->job, member, info);
    if (info->si_code <= 0 || info->si_code == SI_KERNEL || !signal_is_crash(info->si_signo))
        return;
    fault->address = (uintptr_t)info->si_addr;
    fault->memory = space_kind(autopsy->space, fault->address);
    const struct loaded_file *file = space_file(autopsy->space, fault->address);
    const struct mapping *mapping = space_mapping(autopsy->space, fault->address);
    if (file)
        fault->memory_object = space_object_path(&member->arena, file, &member->process);
    else if (mapping && mapping->inode)
        fault->memory_object = arena_strdup(&member->arena, mapping->name);
}

/* A handler that has not returned still has the fault's frame under it. */
static bool is_still_handling(const struct delivery *fault, const struct raw_stack *stack)
{
    vec_each (frame, &stack->frames)
        if (frame->exact && frame->pc == arch_pc(&fault->registers) &&
            (!frame->sp || frame->sp == arch_sp(&fault->registers)))
            return true;
    return false;
}

static const char *last_null_variable(const struct autopsy *autopsy,
                                      const struct registers *registers)
{
    struct wire_null_variable table[WIRE_NULL_VARIABLES] = {0};
    struct member *member = autopsy->member;
    space_read(autopsy->space, member->journal.null_variables, table, sizeof table);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].thread_pointer && table[i].thread_pointer == arch_thread_pointer(registers))
            return arena_strndup(&member->arena, table[i].name, sizeof table[i].name);
    return NULL;
}

static bool passes_through(const struct frames *frames, const char *object)
{
    vec_each (frame, frames)
        if (text_equal(frame->object, object))
            return true;
    return false;
}

static void blame_from_log(struct member *member, pid_t thread)
{
    struct process *process = &member->process;
    struct constructor *own = journal_running(&member->journal, thread);
    struct constructor *any = journal_running(&member->journal, 0);
    if (own && process_has_left_loader(process))
        return;
    if (own || (any && (process->outcome.stage < STAGE_MAIN ||
                        passes_through(&process->backtrace, any->object))))
        process->culprit =
            (struct culprit){.known = true,
                             .on_other_thread = !own,
                             .constructor = *names_give(&member->arena, own ? own : any)};
}

/* Only the first thread's stack shows whether main has begun. */
static struct startup examine_first_thread(const struct autopsy *autopsy)
{
    struct member *member = autopsy->member;
    struct registers registers;
    if (!registers_await(member->process.pid, clock_now_ns() + HALT_MS * NS_PER_MS, &registers))
        return (struct startup){.stage = STAGE_MAIN, .stage_assumed = true};
    struct raw_stack stack = backtrace_unwind(autopsy->space, &registers);
    struct frames frames = backtrace_describe(autopsy->namer, &stack);
    struct startup startup =
        startup_examine(&member->arena, autopsy->space, &member->process, &frames);
    startup.culprit.known &= startup.stage < STAGE_MAIN;
    startup.culprit.on_other_thread = startup.culprit.known;
    return startup;
}

static void find_culprit(const struct autopsy *autopsy, const struct delivery *delivery)
{
    struct member *member = autopsy->member;
    struct process *process = &member->process;
    struct startup seen =
        startup_examine(&member->arena, autopsy->space, process, &process->backtrace);
    if (process->audited)
        blame_from_log(member, delivery->thread);
    /* The stack knows better where it shows a resolver, or a constructor that was never logged. */
    bool resolver = seen.culprit.constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER;
    const struct object *object = process_object(process, seen.culprit.constructor.object);
    if (seen.culprit.known && (resolver || !object || !object->init_order))
        process->culprit = seen.culprit;
    if (!process->audited && delivery->thread != process->pid) {
        seen = examine_first_thread(autopsy);
        process->culprit = process->culprit.known ? process->culprit : seen.culprit;
    }
    if (!process->audited) {
        process->outcome.stage = seen.stage;
        process->outcome.stage_assumed = seen.stage_assumed;
    }
    process->culprit.null_variable = last_null_variable(autopsy, &delivery->registers);
}

static void examine_thread(const struct autopsy *autopsy, const struct delivery *delivery,
                           bool sender_known)
{
    struct member *member = autopsy->member;
    struct process *process = &member->process;
    struct space *space = autopsy->space;
    struct raw_stack stack = backtrace_unwind(space, &delivery->registers);
    const struct delivery *earlier = &member->handled_fault;
    if (earlier->thread == delivery->thread && is_still_handling(earlier, &stack)) {
        /* With no stack left for the handler, the kernel strikes again at the same spot. */
        process->fault.handled = delivery->info.si_code != SI_KERNEL ||
                                 arch_sp(&delivery->registers) != arch_sp(&earlier->registers);
        delivery = earlier;
        stack = backtrace_unwind(space, &delivery->registers);
        sender_known = true;
    }
    process->backtrace = backtrace_describe(autopsy->namer, &stack);
    if (sender_known)
        describe_fault(autopsy, &delivery->info);
    if (process->image.kind == IMAGE_LIBRARY)
        process->outcome.stage = STAGE_EXEC;
    else
        find_culprit(autopsy, delivery);
    bool in_loader = process->backtrace.count && process->backtrace.at[0].in_loader;
    if (signal_is_crash(process->fault.signal) ||
        (autopsy->exit_code && process->culprit.known && !in_loader))
        crash_examine(&member->arena, space, process, &delivery->registers, delivery->thread);
    else if (in_loader)
        process->loading.loader_message =
            loader_message_find(&member->arena, space, arch_sp(&delivery->registers));
}

static void perform(struct job *job, struct member *member, const struct delivery *delivery,
                    bool sender_known, int exit_code)
{
    AUTO_SPACE(space);
    member->process.end_ns = job_now(job);
    member_catch_up(job, member);
    if (member->process.outcome.stage == STAGE_EXEC)
        return;
    if (!space_open(&space, delivery->thread, arch_word_size(&delivery->registers)) ||
        space.memory < 0) {
        if (!member->process.unseen.count)
            member_note_unseen(
                member,
                "its memory at the end: it had made itself not dumpable, or had changed its user");
        return;
    }
    AUTO_NAMER(namer) = {.arena = &member->arena, .space = &space, .process = &member->process};
    struct autopsy autopsy = {job, member, &space, &namer, exit_code};
    member->examined = true;
    inventory_list(member, &space);
    examine_thread(&autopsy, delivery, sender_known);
}

void autopsy_at_signal(struct job *job, struct member *member, const struct delivery *delivery)
{
    struct process *process = &member->process;
    int signal = delivery->info.si_signo;
    if (signal_is_crash(signal) || !process->audited)
        halt_threads(job, member, delivery->thread);
    /* A pipeline or a launcher ends processes by the hundred, and where they stood
     * tells nothing. */
    bool routine =
        signal == SIGPIPE || (!signal_is_crash(signal) && job_task(job, delivery->info.si_pid) &&
                              delivery->info.si_pid != process->pid);
    if (!routine || process->pid == job->top)
        return perform(job, member, delivery, true, 0);
    process->fault.signal = signal;
    find_sender(job, member, &delivery->info);
}

void autopsy_at_exit(struct job *job, struct member *member, const struct delivery *last,
                     int status)
{
    struct fault *fault = &member->process.fault;
    if (fault->signal)
        return;
    /* SIGKILL and a seccomp kill cause no stop before this one. */
    if (WIFSIGNALED(status)) {
        fault->signal = WTERMSIG(status);
        if (arch_signal_being_sent(&last->registers) == fault->signal)
            fault->sender = SENDER_SELF;
    }
    perform(job, member, last, false, WIFEXITED(status) ? WEXITSTATUS(status) : 0);
}
