/* cudiag and the program share a process group, so the terminal and `kill -- -GROUP` reach both. */
#include "trace/relay.h"

#include <unistd.h>

#include "base/clock.h"

/* Copies from one sender that are this close together were one signal to the group. */
enum { PAIRING_MS = 250 };

static bool reached_whole_group(const siginfo_t *info)
{
    switch (info->si_signo) {
    case SIGHUP:
    case SIGCONT:
        return getsid(0) != getpid(); /* a hang-up goes to the session's leader alone */
    case SIGINT:
    case SIGQUIT:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGWINCH:
        return true;
    default:
        return false;
    }
}

void relay_forward(struct relay *relay, const siginfo_t *info)
{
    if (info->si_code == SI_KERNEL) {
        if (reached_whole_group(info) && getpgid(relay->program) == getpgrp())
            return;
    } else if (info->si_pid == relay->program || info->si_pid == getpid()) {
        return;
    }
    relay->forwarded[info->si_signo] = (struct seen_signal){*info, clock_now_ns(), 0};
    if (info->si_code == SI_QUEUE)
        sigqueue(relay->program, info->si_signo, info->si_value);
    else
        kill(relay->program, info->si_signo);
}

static bool awaits_other_copy(const struct seen_signal *seen, const siginfo_t *info, int64_t now)
{
    return seen->unpaired && seen->info.si_pid == info->si_pid &&
           now - seen->time_ns < PAIRING_MS * NS_PER_MS;
}

bool relay_filter(struct relay *relay, siginfo_t *info)
{
    int number = info->si_signo;
    if (info->si_code != SI_USER && info->si_code != SI_QUEUE)
        return true;
    bool ours = info->si_pid == getpid() && relay->forwarded[number].time_ns;
    if (ours) {
        union sigval value = info->si_value;
        *info = relay->forwarded[number].info;
        info->si_value = value;
    }
    struct seen_signal *same_way = ours ? &relay->indirect[number] : &relay->direct[number];
    struct seen_signal *other_way = ours ? &relay->direct[number] : &relay->indirect[number];
    /* Ours counts from when we received it: both copies may have waited for a handler to finish. */
    int64_t now = ours ? relay->forwarded[number].time_ns : clock_now_ns();
    if (awaits_other_copy(other_way, info, now)) {
        other_way->unpaired--;
        return false;
    }
    *same_way = (struct seen_signal){
        *info, now, awaits_other_copy(same_way, info, now) ? same_way->unpaired + 1 : 1};
    return true;
}

void relay_note_stop(struct relay *relay, int signal)
{
    if (!relay->stop_signal)
        relay->stop_ns = clock_now_ns();
    relay->stop_signal = signal;
}
