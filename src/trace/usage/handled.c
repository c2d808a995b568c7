/* A program may take signals for hours, so one record is kept, and written over. */
#include "trace/usage/handled.h"

#include <stdio.h>

#include "trace/death.h"

enum { NAME_SIZE = 64 };

/* Of the kernel's own, only the terminal's and the limits' ask a program to end. */
static bool may_ask_to_end(const struct fault *signal)
{
    int number = signal->signal;
    if (signal->sender == SENDER_KERNEL)
        return number == SIGINT || number == SIGQUIT || number == SIGHUP || number == SIGXCPU;
    return signal->sender == SENDER_OUTSIDE && !signal_is_stop(number) && number != SIGCHLD &&
           number != SIGCONT && number != SIGURG && number != SIGWINCH && number != SIGPROF;
}

void handled_note_signal(struct tracer *tracer, struct tracee *tracee, const siginfo_t *info)
{
    SCRATCH_ARENA(scratch);
    struct handled_signal *kept = &tracee->process.handled_signal;
    struct fault signal = death_signal(&scratch, tracer, &tracee->process, info);
    /* SIGTERM has no other meaning, and stays in force while the program winds up. */
    if (!may_ask_to_end(&signal) || (kept->signal == SIGTERM && signal.signal != SIGTERM))
        return;
    *kept = (struct handled_signal){signal.signal, signal.sender, signal.sender_pid,
                                    .time_ns = tracer_now(tracer)};
    if (!signal.sender_name)
        return;
    if (!tracee->usage.sender_name)
        tracee->usage.sender_name = arena_alloc(&tracee->arena, NAME_SIZE);
    snprintf(tracee->usage.sender_name, NAME_SIZE, "%s", signal.sender_name);
    kept->sender_name = tracee->usage.sender_name;
}
