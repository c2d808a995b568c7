/* Makes cudiag transparent to signals and to job control. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct seen_signal {
    siginfo_t info;
    int64_t time_ns;
    int unpaired; /* real-time signals queue up */
};

struct relay {
    pid_t program, waker;
    int stop_signal; /* that has stopped the program, while we have yet to stop too */
    int last_stop_signal;
    int64_t stop_ns;
    struct seen_signal forwarded[NSIG], direct[NSIG], indirect[NSIG];
};

/* Passes on a signal that cudiag received, unless the program has it as well. */
void relay_forward(struct relay *relay, const siginfo_t *info);
/* Looks at a signal on its way to the program. False if it is a second copy; otherwise `info` now
 * names the true sender. */
bool relay_filter(struct relay *relay, siginfo_t *info);
/* The program has been stopped by this signal or, with 0, continued. */
void relay_note_stop(struct relay *relay, int signal);
