/* The processes and threads under watch, and what becomes of their evidence. */
#pragma once

#include <signal.h>
#include <sys/queue.h>

#include "target/proc.h"
#include "trace/journal.h"
#include "trace/module.h"
#include "trace/trace.h"

/* A signal as it was about to be delivered. */
struct delivery {
    pid_t thread; /* 0 if there was none */
    siginfo_t info;
    struct registers registers;
};

/* One program in one process, while it lives. */
struct member {
    struct arena arena;
    struct process process;
    struct journal journal;
    struct log *log;
    struct member *origin; /* what it was forked from, and shares strings with */
    int holders, order;
    bool kept, finished, examined;
    bool starts_through_libc, stops_at_main;
    uint64_t loader_address, breakpoint;
    struct delivery handled_fault; /* the last that went to a handler */
};

struct task {
    LIST_ENTRY(task) link;
    pid_t id;
    struct member *member; /* NULL until its parent's fork has been reported */
    bool traced;
};

struct kept_process {
    int order;
    struct process process;
};

struct job {
    struct arena *arena;
    const struct trace_request *request;
    struct evidence *evidence;
    struct module preload, audit;
    int64_t origin_ns;
    pid_t top;
    LIST_HEAD(, task) tasks;
    struct VEC(struct kept_process) kept;
    int members, healthy_kept, left_out;
    enum ending imposed; /* how we ended the job, if we did */
    struct error *error;
    bool failed, has_proc;
    bool only_samples; /* under --pid: take one look, and leave */
};

#define EACH_TASK(task, job)                                                                       \
    for (struct task * (task) = LIST_FIRST(&(job)->tasks); task; (task) = LIST_NEXT(task, link))

int64_t job_now(const struct job *job);
struct task *job_task(const struct job *job, pid_t id);
struct task *job_add_task(struct job *job, pid_t id, struct member *member);
void job_assign(struct job *job, struct task *task, struct member *member);
void job_remove_task(struct job *job, struct task *task);

struct member *member_create(struct job *job, pid_t pid, pid_t parent);
struct member *member_fork(struct job *job, struct member *parent, pid_t pid);
/* Reads the log, for every process that shares it. */
void member_catch_up(struct job *job, struct member *member);
void member_note_unseen(struct member *member, const char *what);
/* Closes its record, and keeps that as evidence if it may matter. */
void member_finish(struct job *job, struct member *member, enum ending ending, int status);

/* Kills every process of the job, those that we let go of too. */
void job_impose_end(struct job *job, enum ending ending);
/* Finishes the survivors, and hands the evidence over. */
void job_close(struct job *job);
