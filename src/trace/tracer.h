/* The processes and threads under watch, and what becomes of their evidence. */
#pragma once

#include <signal.h>
#include <sys/queue.h>

#include "target/live/proc.h"
#include "trace/auditor_file.h"
#include "trace/log_reader.h"
#include "trace/request.h"
#include "trace/restart.h"

/* A signal as it was about to be delivered. */
struct delivery {
    pid_t thread; /* 0 if there was none */
    siginfo_t info;
    struct registers registers;
};

/* One program in one process, while it lives. */
struct tracee {
    struct arena arena;
    struct process process;
    struct log_reader reader;
    struct log *log;
    struct tracee *origin; /* what it was forked from, and shares strings with */
    int holders, order;
    bool kept, finished, examined;
    bool starts_through_libc, stops_at_main;
    uint64_t loader_address, breakpoint;
    long ptrace_options;
    struct delivery handled_fault; /* the last that went to a handler */
};

struct thread {
    LIST_ENTRY(thread) link;
    pid_t id;
    struct tracee *tracee; /* NULL until its parent's fork has been reported */
    bool traced;
    struct restart restart;
};

struct kept_process {
    int order;
    struct process process;
};

struct tracer {
    struct arena *arena;
    const struct trace_request *request;
    struct evidence *evidence;
    struct auditor_file preload, audit;
    int64_t origin_ns;
    pid_t top;
    LIST_HEAD(, thread) threads;
    struct VEC(struct kept_process) kept;
    int tracees, healthy_kept, left_out;
    enum ending imposed; /* how we ended the job, if we did */
    struct error *error;
    bool failed, has_proc;
    bool one_snapshot; /* under --pid: take one look, and leave */
};

#define EACH_THREAD(thread, tracer)                                                                \
    for (struct thread * (thread) = LIST_FIRST(&(tracer)->threads); thread;                        \
         (thread) = LIST_NEXT(thread, link))

long tracer_ptrace_options(bool follow_forks);
int64_t tracer_now(const struct tracer *tracer);
struct thread *tracer_thread(const struct tracer *tracer, pid_t id);
struct thread *tracer_add_thread(struct tracer *tracer, pid_t id, struct tracee *tracee);
void tracer_assign(struct tracer *tracer, struct thread *thread, struct tracee *tracee);
void tracer_remove_thread(struct tracer *tracer, struct thread *thread);

struct tracee *tracee_create(struct tracer *tracer, pid_t pid, pid_t parent);
struct tracee *tracee_fork(struct tracer *tracer, struct tracee *parent, pid_t pid);
/* Reads the log, for every process that shares it. */
void tracee_catch_up(struct tracer *tracer, struct tracee *tracee);
void tracee_note_unseen(struct tracee *tracee, const char *what);
/* Closes its record, and keeps that as evidence if it may matter. */
void tracee_finish(struct tracer *tracer, struct tracee *tracee, enum ending ending, int status);

/* Kills every process of the job, those that we let go of too. */
void tracer_impose_end(struct tracer *tracer, enum ending ending);
/* Finishes the survivors, and hands the evidence over. */
void tracer_close(struct tracer *tracer);
