/* The status file of a thread lists its ids in all namespaces, from Linux 4.1 on. */
#include "trace/container/ids.h"

#include "base/text.h"

static pid_t inner_id_of(pid_t thread)
{
    struct proc_status status;
    return proc_status(thread, &status) ? status.inner_id : 0;
}

void inner_ids_note_process(struct tracer *tracer, struct tracee *tracee)
{
    struct process *process = &tracee->process;
    process->inner_pid = tracer->has_proc ? inner_id_of(process->pid) : 0;
    tracer->has_inner_ids |= process->inner_pid != 0;
}

void inner_ids_note_thread(struct tracee *tracee, pid_t thread)
{
    if (tracee->process.inner_pid && tracee->log)
        log_reader_add_thread(&tracee->reader, inner_id_of(thread), thread);
}

pid_t inner_ids_sender(const struct tracer *tracer, const struct process *receiver, pid_t pid)
{
    SCRATCH_ARENA(scratch);
    if (!receiver->inner_pid || !pid)
        return pid;
    if (pid == receiver->inner_pid)
        return receiver->pid;
    EACH_TRACEE (tracee, tracer)
        if (tracee->process.inner_pid == pid &&
            text_equal(proc_link(&scratch, tracee->process.pid, "ns/pid"),
                       proc_link(&scratch, receiver->pid, "ns/pid")))
            return tracee->process.pid;
    return 0;
}
