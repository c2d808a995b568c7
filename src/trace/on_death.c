/* Puts together the backtrace, the fault and the constructor that was running. */
#include "trace/on_death.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "crash/crash.h"
#include "crash/startup.h"
#include "target/backtrace.h"
#include "target/constructor_name.h"
#include "target/live/live.h"
#include "target/module_list.h"
#include "trace/loader_message.h"

enum { HALT_MS = 200 };

struct death {
    struct tracer *tracer;
    struct tracee *tracee;
    struct target *target;
    struct symbolizer *symbolizer;
    int exit_code; /* 0 if it ends by a signal */
};

static void halt_threads(struct tracer *tracer, const struct tracee *tracee, pid_t except)
{
    EACH_THREAD (thread, tracer)
        if (thread->tracee == tracee && thread->traced && thread->id != except)
            ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
}

static void find_sender(struct tracer *tracer, struct tracee *tracee, const siginfo_t *info)
{
    struct process *process = &tracee->process;
    struct fault *fault = &process->fault;
    if (info->si_code > 0 || info->si_code == SI_TIMER) {
        fault->sender = SENDER_KERNEL;
    } else if (info->si_pid == process->pid) {
        fault->sender = SENDER_SELF;
    } else {
        fault->sender = tracer_thread(tracer, info->si_pid) ? SENDER_JOB : SENDER_OUTSIDE;
        fault->sender_pid = info->si_pid;
        fault->sender_name = proc_name(&tracee->arena, info->si_pid);
    }
}

static void describe_fault(const struct death *death, const siginfo_t *info)
{
    struct tracee *tracee = death->tracee;
    struct fault *fault = &tracee->process.fault;
    fault->signal = info->si_signo;
    fault->code = info->si_code;
    find_sender(death->tracer, tracee, info);
    if (info->si_code <= 0 || info->si_code == SI_KERNEL || !signal_is_crash(info->si_signo))
        return;
    fault->address = (uintptr_t)info->si_addr;
    fault->memory = memory_kind_at(death->target->memory, fault->address);
    const struct loaded_file *file = memory_file(death->target->memory, fault->address);
    const struct mapping *mapping = memory_mapping(death->target->memory, fault->address);
    if (file)
        fault->memory_object =
            memory_object_path(&tracee->arena, death->target->memory, file, &tracee->process);
    else if (mapping && mapping->inode)
        fault->memory_object = arena_strdup(&tracee->arena, mapping->name);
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

static const char *last_null_variable(const struct death *death, const struct registers *registers)
{
    struct wire_null_variable table[WIRE_NULL_VARIABLES] = {0};
    struct tracee *tracee = death->tracee;
    memory_read(death->target->memory, tracee->reader.null_variables, table, sizeof table);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].thread_pointer && table[i].thread_pointer == arch_thread_pointer(registers))
            return arena_strndup(&tracee->arena, table[i].name, sizeof table[i].name);
    return NULL;
}

static bool passes_through(const struct frames *frames, const char *object)
{
    vec_each (frame, frames)
        if (text_equal(frame->object, object))
            return true;
    return false;
}

static void culprit_from_log(struct tracee *tracee, pid_t thread)
{
    struct process *process = &tracee->process;
    struct constructor *own = log_reader_running(&tracee->reader, thread);
    struct constructor *any = log_reader_running(&tracee->reader, 0);
    if (own && process_has_left_loader(process))
        return;
    if (own || (any && (process->outcome.stage < STAGE_MAIN ||
                        passes_through(&process->backtrace, any->object))))
        process->culprit = (struct culprit){
            .known = true,
            .on_other_thread = !own,
            .constructor = *constructor_name(&tracee->arena, process, own ? own : any)};
}

/* Only the first thread's stack shows whether main has begun. */
static struct startup examine_first_thread(const struct death *death)
{
    struct tracee *tracee = death->tracee;
    struct registers registers;
    if (!registers_await(tracee->process.pid, clock_now_ns() + HALT_MS * NS_PER_MS, &registers))
        return (struct startup){.stage = STAGE_MAIN, .stage_assumed = true};
    struct raw_stack stack = backtrace_unwind(death->target->memory, &registers);
    struct frames frames = backtrace_describe(death->symbolizer, &stack);
    struct startup startup = startup_examine(death->target, &frames);
    startup.culprit.known &= startup.stage < STAGE_MAIN;
    startup.culprit.on_other_thread = startup.culprit.known;
    return startup;
}

static void find_culprit(const struct death *death, const struct delivery *delivery)
{
    struct tracee *tracee = death->tracee;
    struct process *process = &tracee->process;
    struct startup seen = startup_examine(death->target, &process->backtrace);
    if (process->audited)
        culprit_from_log(tracee, delivery->thread);
    /* The stack knows better where it shows a resolver, or a constructor that was never logged. */
    bool resolver = seen.culprit.constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER;
    const struct object *object = process_object(process, seen.culprit.constructor.object);
    if (seen.culprit.known && (resolver || !object || !object->init_order))
        process->culprit = seen.culprit;
    if (!process->audited && delivery->thread != process->pid) {
        seen = examine_first_thread(death);
        process->culprit = process->culprit.known ? process->culprit : seen.culprit;
    }
    if (!process->audited) {
        process->outcome.stage = seen.stage;
        process->outcome.stage_assumed = seen.stage_assumed;
    }
    process->culprit.null_variable = last_null_variable(death, &delivery->registers);
}

static void examine_thread(const struct death *death, const struct delivery *delivery,
                           bool sender_known)
{
    struct tracee *tracee = death->tracee;
    struct process *process = &tracee->process;
    struct memory *memory = death->target->memory;
    struct raw_stack stack = backtrace_unwind(memory, &delivery->registers);
    const struct delivery *earlier = &tracee->handled_fault;
    if (earlier->thread == delivery->thread && is_still_handling(earlier, &stack)) {
        /* With no stack left for the handler, the kernel strikes again at the same spot. */
        process->fault.handled = delivery->info.si_code != SI_KERNEL ||
                                 arch_sp(&delivery->registers) != arch_sp(&earlier->registers);
        delivery = earlier;
        stack = backtrace_unwind(memory, &delivery->registers);
        sender_known = true;
    }
    process->backtrace = backtrace_describe(death->symbolizer, &stack);
    if (sender_known)
        describe_fault(death, &delivery->info);
    if (process->image.kind == IMAGE_LIBRARY)
        process->outcome.stage = STAGE_EXEC;
    else
        find_culprit(death, delivery);
    bool in_loader = process->backtrace.count && process->backtrace.at[0].in_loader;
    if (signal_is_crash(process->fault.signal) ||
        (death->exit_code && process->culprit.known && !in_loader))
        crash_examine(death->target, delivery->thread, &delivery->registers);
    else if (in_loader)
        process->loading.loader_message =
            loader_message_find(&tracee->arena, memory, arch_sp(&delivery->registers));
}

static void examine_process(struct tracer *tracer, struct tracee *tracee,
                            const struct delivery *delivery, bool sender_known, int exit_code)
{
    tracee->process.end_ns = tracer_now(tracer);
    tracee_catch_up(tracer, tracee);
    if (tracee->process.outcome.stage == STAGE_EXEC)
        return;
    AUTO_TARGET(target) = live_open(&tracee->arena, &tracee->process, delivery->thread,
                                    arch_of(&delivery->registers));
    if (!live_is_readable(target)) {
        if (!tracee->process.unseen.count)
            tracee_note_unseen(
                tracee,
                "its memory at the end: it had made itself not dumpable, or had changed its user");
        return;
    }
    AUTO_SYMBOLIZER(symbolizer) = {.target = target};
    struct death death = {tracer, tracee, target, &symbolizer, exit_code};
    tracee->examined = true;
    module_list_read(target);
    examine_thread(&death, delivery, sender_known);
}

void on_death_by_signal(struct tracer *tracer, struct tracee *tracee,
                        const struct delivery *delivery)
{
    struct process *process = &tracee->process;
    int signal = delivery->info.si_signo;
    if (signal_is_crash(signal) || !process->audited)
        halt_threads(tracer, tracee, delivery->thread);
    /* A pipeline or a launcher ends processes by the hundred, and where they stood
     * tells nothing. */
    bool routine = signal == SIGPIPE ||
                   (!signal_is_crash(signal) && tracer_thread(tracer, delivery->info.si_pid) &&
                    delivery->info.si_pid != process->pid);
    if (!routine || process->pid == tracer->top)
        return examine_process(tracer, tracee, delivery, true, 0);
    process->fault.signal = signal;
    find_sender(tracer, tracee, &delivery->info);
}

void on_death_by_exit(struct tracer *tracer, struct tracee *tracee, const struct delivery *last,
                      int status)
{
    struct fault *fault = &tracee->process.fault;
    if (fault->signal)
        return;
    /* SIGKILL and a seccomp kill cause no stop before this one. */
    if (WIFSIGNALED(status)) {
        fault->signal = WTERMSIG(status);
        if (arch_signal_being_sent(&last->registers) == fault->signal)
            fault->sender = SENDER_SELF;
    }
    examine_process(tracer, tracee, last, false, WIFEXITED(status) ? WEXITSTATUS(status) : 0);
}
