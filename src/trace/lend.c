/* The request is a SIGURG: an older cudiag passes that on to its program, which ignores it. */
#include "trace/lend.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "trace/attach.h"
#include "trace/thread.h"

enum { REQUEST = 0x4c454e44, PATIENCE_MS = 2000, POLL_MS = 20 };

/* The cudiag that traces a process, or 0. */
static pid_t lender_of(pid_t pid)
{
    SCRATCH_ARENA(scratch);
    struct proc_status status, tracer;
    if (!proc_status(pid, &status) || !status.tracer || !proc_status(status.tracer, &tracer) ||
        tracer.process == getpid())
        return 0;
    return text_equal(proc_name(&scratch, tracer.process), proc_name(&scratch, getpid()))
               ? tracer.process
               : 0;
}

void lend_borrow(const struct tracer *tracer)
{
    int64_t deadline_ns = clock_in_ms(PATIENCE_MS);
    bool asked = false;
    EACH_TRACEE (tracee, tracer) {
        pid_t lender = lender_of(tracee->process.pid);
        asked |= lender && sigqueue(lender, SIGURG, (union sigval){REQUEST}) == 0;
    }
    EACH_TRACEE (tracee, tracer)
        while (asked && lender_of(tracee->process.pid) && clock_now_ns() < deadline_ns)
            clock_sleep(POLL_MS * NS_PER_MS);
}

bool lend_grant(struct tracer *tracer, const siginfo_t *info)
{
    if (info->si_signo != SIGURG || info->si_code != SI_QUEUE ||
        info->si_value.sival_int != REQUEST)
        return false;
    if (tracer->is_overdue || tracer->imposed || tracer->closing || info->si_pid <= 0)
        return true;
    tracer->borrower = info->si_pid;
    if (!tracer->has_lent)
        vec_add(tracer->arena, &tracer->evidence->unseen,
                "what ended or began while another cudiag, with --pid or --job, looked at the job");
    tracer->has_lent = true;
    EACH_TRACEE (tracee, tracer) {
        if (tracee->released || tracee->dying || tracee->hold || !tracee->process.traced)
            continue;
        tracee_let_go_for_now(tracee);
        EACH_THREAD (thread, &tracee->threads)
            thread_interrupt(thread);
    }
    return true;
}

void lend_reclaim(struct tracer *tracer)
{
    struct proc_status status;
    if (proc_status(tracer->borrower, &status) && status.state != 'Z')
        return;
    tracer->borrower = 0;
    attach_seize(tracer, NULL);
}
