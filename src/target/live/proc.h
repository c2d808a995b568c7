/* Reading a process through /proc and ptrace. */
#pragma once

#include <sys/types.h>

#include "arch/registers.h"
#include "base/proc_file.h"
#include "model/process.h"

/* False without /proc, and with that of another pid namespace, where our pids mean others. */
bool proc_is_ours(void);
/* NULL on failure. */
const char *proc_name(struct arena *arena, pid_t pid);
struct limits proc_limits(pid_t pid);
/* `kind` is such as "ns/pid". True also if that cannot be told. */
bool proc_shares_namespace(pid_t pid, const char *kind);
/* NULL if it is ours; `known` if we may not look. It is good while that process or thread lives. */
const struct root *proc_root(struct arena *arena, pid_t pid, const struct root *known);

/* The fields of /proc/PID/status that we use. Signal sets have bit N-1 for signal N. */
struct proc_status {
    char state;
    pid_t process, parent, tracer;
    pid_t inner_id; /* of the thread, in its own pid namespace; 0 if that is ours */
    uid_t user;     /* effective */
    int threads;
    int seccomp_filters; /* how many; -1 if it has some, before Linux 5.9 */
    bool no_new_privileges;
    bool is_init; /* the first process of a pid namespace */
    uint64_t pending, ignored, caught;
};
bool proc_status(pid_t pid, struct proc_status *status);

static inline uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

/* In clock ticks since the boot; 0 if there is no such process. */
uint64_t proc_start_time(pid_t pid);
/* The page faults of the children that it has waited for. Each child adds some. */
uint64_t proc_children_faults(pid_t pid);
/* Of the process, and of the children that it has waited for; 0 if it has gone. */
int64_t proc_cpu_ns(pid_t pid);
/* Adds every descendant of these processes that is not among them yet. */
void proc_add_descendants(struct arena *arena, struct numbers *pids);

/* A descriptor on which pread and pwrite take addresses, or -1. */
int proc_open_memory(pid_t pid);

/* The setting or tracer that most likely made ptrace fail on `pid` with that errno. */
const char *proc_ptrace_obstacle(struct arena *arena, pid_t pid, int reason);
