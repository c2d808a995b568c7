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
    struct seen_signal forwarded[NSIG], direct[NSIG], indirect[NSIG];
};

/* Passes on a signal that cudiag received, unless the program has it as well. */
void relay_forward(struct relay *relay, const siginfo_t *info);
/* Looks at a signal on its way to the program. False if it is a second copy; otherwise `info` now
 * names the true sender. */
bool relay_filter(struct relay *relay, siginfo_t *info);
/* Stops cudiag as the program was stopped, until either is continued or the deadline, if not 0,
 * comes. */
void relay_stop_too(struct relay *relay, int64_t deadline_ns);
