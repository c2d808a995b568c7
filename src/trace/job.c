/* Each process has an arena of its own, so that a script's ten thousand children leave nothing. */
#include "trace/job.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/text.h"
#include "target/names.h"

/* Processes kept as evidence: healthy ones, then plain failures, then start-up failures and
 * crashes. */
enum { HEALTHY_LIMIT = 500, FAILED_LIMIT = 1500, PROCESS_LIMIT = 2500 };

int64_t job_now(const struct job *job)
{
    return clock_now_ns() - job->origin_ns;
}

/* A list will do: waitpid walks all the tracees too. */
struct task *job_task(const struct job *job, pid_t id)
{
    EACH_TASK (task, job)
        if (task->id == id)
            return task;
    return NULL;
}

static void member_release(struct job *job, struct member *member)
{
    while (member && --member->holders == 0) {
        struct member *origin = member->origin;
        if (member->kept)
            arena_adopt(job->arena, &member->arena);
        if (member->kept && origin)
            origin->kept = true;
        arena_free(&member->arena);
        log_release(member->log);
        free(member);
        member = origin;
    }
}

void job_assign(struct job *job, struct task *task, struct member *member)
{
    if (member)
        member->holders++;
    member_release(job, task->member);
    task->member = member;
}

struct task *job_add_task(struct job *job, pid_t id, struct member *member)
{
    struct task *task = must_have(calloc(1, sizeof *task));
    task->id = id;
    task->traced = true;
    job_assign(job, task, member);
    LIST_INSERT_HEAD(&job->tasks, task, link);
    return task;
}

void job_remove_task(struct job *job, struct task *task)
{
    LIST_REMOVE(task, link);
    member_release(job, task->member);
    free(task);
}

struct member *member_create(struct job *job, pid_t pid, pid_t parent)
{
    struct member *member = must_have(calloc(1, sizeof *member));
    member->order = job->members++;
    member->process = (struct process){.pid = pid,
                                       .parent_pid = parent,
                                       .traced = true,
                                       .start_ns = job_now(job),
                                       .outcome.exit_code = -1};
    member->journal = (struct journal){
        .arena = &member->arena, .process = &member->process, .origin_ns = job->origin_ns};
    return member;
}

struct member *member_fork(struct job *job, struct member *parent, pid_t pid)
{
    member_catch_up(job, parent);
    struct member *child = member_create(job, pid, parent->process.pid);
    struct process *to = &child->process, *from = &parent->process;
    to->path = from->path;
    to->script = from->script;
    to->directory = from->directory;
    to->arguments = from->arguments;
    to->private_environment = from->private_environment;
    to->limits = from->limits;
    to->image = from->image;
    to->audited = from->audited;
    to->outcome.stage = from->outcome.stage;
    to->forked = true;
    child->log = log_hold(parent->log);
    child->origin = parent;
    parent->holders++;
    child->starts_through_libc = parent->starts_through_libc;
    child->stops_at_main = parent->stops_at_main;
    child->loader_address = parent->loader_address;
    child->breakpoint = parent->breakpoint;
    journal_inherit(&child->journal, &parent->journal);
    return child;
}

struct reading {
    struct job *job;
    struct member *member;
};

static void deliver(const struct record *record, void *context)
{
    const struct reading *reading = context;
    struct member *member = reading->member;
    if (record->fields.pid != member->process.pid) {
        const struct task *task = job_task(reading->job, record->fields.pid);
        member = task && task->member && task->member->log == member->log ? task->member : NULL;
    }
    if (member && !member->finished)
        journal_take(&member->journal, record);
}

void member_catch_up(struct job *job, struct member *member)
{
    struct process *process = &member->process;
    if (member->log)
        log_read(member->log, deliver, &(struct reading){job, member});
    /* Go, for one, has a start file of its own, and reaches main without libc. */
    if (process->audited && process->outcome.stage == STAGE_INIT && !member->starts_through_libc &&
        !member->journal.running)
        process->outcome.stage = STAGE_MAIN;
}

void member_note_unseen(struct member *member, const char *what)
{
    vec_add(&member->arena, &member->process.unseen, what);
}

static void note_gaps(struct member *member)
{
    struct process *process = &member->process;
    unsigned dropped =
        member->journal.objects_dropped + (member->log ? log_dropped(member->log) : 0);
    if (dropped)
        member_note_unseen(member, arena_printf(&member->arena,
                                                "%u record%s, for which the auditor had no room",
                                                dropped, text_plural(dropped)));
    if (member->journal.unknown_loader)
        member_note_unseen(member, "constructors: the auditor does not know this loader");
    else if (member->log && !process->audited && process->outcome.stage > STAGE_LOAD)
        member_note_unseen(member, "constructors: the auditor did not start");
}

/* An exec that took place was no failure, and nor were the tries along PATH before it. */
static void forget_exec_calls(struct process *process)
{
    size_t kept = 0;
    vec_each (call, &process->calls)
        if (call->kind != CALL_EXEC)
            process->calls.at[kept++] = *call;
    process->calls.count = kept;
}

static void settle_outcome(struct job *job, struct member *member, enum ending ending, int status)
{
    struct process *process = &member->process;
    struct outcome *outcome = &process->outcome;
    bool ended = ending == ENDING_EXIT || ending == ENDING_SIGNAL;
    if (member->stops_at_main && process->main_ns)
        ending = ENDING_STOPPED_AT_MAIN;
    else if (job->imposed && ending != ENDING_EXIT)
        ending = job->imposed;
    outcome->ending = ending;
    if (ending == ENDING_EXIT)
        outcome->exit_code = WEXITSTATUS(status);
    else if (ending == ENDING_STOPPED_AT_MAIN)
        outcome->exit_code = 0;
    else if (ended)
        outcome->signal = WTERMSIG(status);
    if (ending == ENDING_SIGNAL && !process->fault.signal)
        process->fault.signal = outcome->signal;
    /* With neither a log nor a backtrace, nothing tells how far it got. */
    bool lost_in_loader = member->log && !process->traced && outcome->exit_code == 127;
    if (outcome->stage == STAGE_LOAD && !process->audited && !member->examined) {
        outcome->stage = lost_in_loader ? STAGE_LOAD : STAGE_MAIN;
        outcome->stage_assumed = true;
    }
}

static bool may_matter(struct job *job, const struct member *member)
{
    const struct process *process = &member->process;
    const struct outcome *outcome = &process->outcome;
    bool failed = outcome_failed(outcome), telling = outcome->signal || member->examined;
    if (outcome->ending == ENDING_EXEC && outcome->stage == STAGE_EXEC)
        return false;
    if (process->pid == job->top && outcome->ending != ENDING_EXEC)
        return true;
    if (process->forked && !failed && !process->constructors.count && !telling)
        return false;
    bool fits = failed ? job->kept.count < (telling ? PROCESS_LIMIT : FAILED_LIMIT)
                       : job->healthy_kept++ < HEALTHY_LIMIT;
    job->left_out += !fits;
    return fits;
}

void member_finish(struct job *job, struct member *member, enum ending ending, int status)
{
    struct process *process = &member->process;
    if (member->finished)
        return;
    member_catch_up(job, member);
    member->finished = true;
    process->end_ns = process->end_ns ? process->end_ns : job_now(job);
    settle_outcome(job, member, ending, status);
    journal_close(&member->journal);
    note_gaps(member);
    struct constructor *running = journal_running(&member->journal, 0);
    if (running && !member->examined && ending != ENDING_EXEC)
        process->culprit =
            (struct culprit){.known = true, .constructor = *names_give(&member->arena, running)};
    if (ending == ENDING_EXEC)
        forget_exec_calls(process);
    if (process->pid == job->top)
        job->evidence->outcome = process->outcome;
    if (may_matter(job, member)) {
        member->kept = true;
        vec_add(job->arena, &job->kept, {member->order, *process});
    }
}

static bool kill_all(const void *context)
{
    const struct job *job = context;
    SCRATCH_ARENA(scratch);
    struct pids family = {0};
    EACH_TASK (task, job)
        if (!task->member || task->id == task->member->process.pid)
            vec_add(&scratch, &family, task->id);
    /* Stopped first, so that none sees another die and acts on it. */
    vec_each (pid, &family)
        kill(*pid, SIGSTOP);
    if (job->has_proc)
        proc_add_descendants(&scratch, &family);
    vec_each (pid, &family)
        kill(*pid, SIGKILL);
    return true;
}

void job_impose_end(struct job *job, enum ending ending)
{
    job->imposed = ending;
    errand_run(kill_all, job);
}

static int by_order(const void *a, const void *b)
{
    return ((const struct kept_process *)a)->order - ((const struct kept_process *)b)->order;
}

void job_close(struct job *job)
{
    struct evidence *evidence = job->evidence;
    EACH_TASK (task, job)
        if (task->member)
            member_finish(job, task->member, ENDING_UNSEEN, 0);
    for (struct task *task = LIST_FIRST(&job->tasks), *next; task; task = next) {
        next = LIST_NEXT(task, link);
        job_remove_task(job, task);
    }
    if (job->kept.count)
        qsort(job->kept.at, job->kept.count, sizeof *job->kept.at, by_order);
    vec_each (kept, &job->kept)
        vec_add(job->arena, &evidence->processes, kept->process);
    if (job->left_out)
        vec_add(job->arena, &evidence->unseen,
                arena_printf(job->arena,
                             "%d more processes were watched, but left out of the report",
                             job->left_out));
}
