/* A worker allocates from memory that it shares with cudiag, so its pointers are good in both. When
 * it is done, it adds copies of the state and of the arena's older blocks. */
#include "base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum { DEPTH_LIMIT = 4, SUBJECT_LIMIT = 1024 };
/* A larger result stays a mapping of its own, and each of those slows every later fork. */
enum { SMALL_RESULT = 2048 };
/* After so many failures in parts of one kind, all of that kind are left out. */
enum { FAILURES_PER_KIND = 2 };

struct entered_part {
    struct worker_part part;
    char subject[SUBJECT_LIMIT];
    bool stalled;
};

struct worker_memory {
    struct entered_part parts[DEPTH_LIMIT]; /* that the worker is in */
    int depth;
    unsigned changes;
    bool done;
    struct arena arena; /* as the step left it. Its space follows `saved` */
    alignas(max_align_t) char saved[];
};

/* Set in a worker only. Parts lie deep within code that knows nothing else of workers. */
static const struct worker *self;

bool worker_is_replacement(void)
{
    return self && self->skipped.count;
}

bool worker_begin_part(const struct worker_part *part, const char *subject)
{
    if (!self || !part)
        return true;
    struct entered_part entered = {.part = *part};
    int failures = 0;
    snprintf(entered.subject, sizeof entered.subject, "%s", subject);
    vec_each (skipped, &self->skipped)
        if (skipped->part.what == part->what &&
            (part->widen ? path_is_within(entered.subject, skipped->subject)
                         : ++failures == FAILURES_PER_KIND ||
                               text_equal(skipped->subject, entered.subject)))
            return false;
    if (self->shared->depth < DEPTH_LIMIT)
        self->shared->parts[self->shared->depth] = entered;
    self->shared->depth++;
    self->shared->changes++;
    return true;
}

bool worker_end_part(const struct worker_part *part)
{
    if (self && part) {
        self->shared->depth--;
        self->shared->changes++;
    }
    return false;
}

static char *space_of(const struct worker *worker)
{
    return (char *)worker->shared + worker->saved_size;
}

/* All but `kept`, if that is above 0. False before Linux 5.9. */
static bool close_ranges(int kept)
{
#ifdef SYS_close_range
    return (kept <= 0 || syscall(SYS_close_range, 0, kept - 1, 0) == 0) &&
           syscall(SYS_close_range, MAX(kept, 0) + 1, ~0U, 0) == 0;
#else
    (void)kept;
    return false;
#endif
}

/* One that is left behind must not keep the job's pipes open. */
static void close_descriptors(int kept)
{
    SCRATCH_ARENA(scratch);
    close(STDIN_FILENO);
    struct numbers open_fds =
        close_ranges(kept) ? (struct numbers){0} : file_list_numbers(&scratch, "/proc/self/fd");
    vec_each (fd, &open_fds)
        if (*fd != kept)
            close(*fd);
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (stream != kept)
            dup2(nothing, stream);
}

/* When memory runs out, the kernel must take us and not the job. */
static void yield_to_job(void)
{
    static const char first[] = "1000";
    AUTO_CLOSE int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    file_write_all(score, first, strlen(first));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static _Noreturn void work(struct worker *worker, pid_t parent)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (worker->survives)
        setpgid(0, 0);
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(1);
    self = worker;
    close_descriptors(worker->kept_fd);
    yield_to_job();
    arena_confine(worker->arena, space_of(worker), worker->shared_size - worker->saved_size);
    worker->step(worker->arena, worker->state);
    arena_save(worker->arena, mempcpy(worker->shared->saved, worker->state, worker->state_size));
    worker->shared->arena = *worker->arena;
    __atomic_store_n(&worker->shared->done, true, __ATOMIC_RELEASE);
    if (worker->caller_reaps)
        kill(parent, SIGCHLD);
    _exit(0);
}

/* Pages cost nothing until they are used, but `ulimit -v` and strict overcommit count them all. */
static bool map_shared(struct worker *worker)
{
    struct rlimit limit;
    size_t page = getpagesize();
    size_t result_mib = worker->whole->result_mib ? worker->whole->result_mib : WORKER_RESULT_MIB;
    getrlimit(RLIMIT_AS, &limit);
    arena_reserve(worker->arena, SMALL_RESULT);
    worker->saved_size = roundup(
        sizeof *worker->shared + worker->state_size + arena_save(worker->arena, NULL), page);
    worker->shared_size =
        worker->saved_size + roundup(MIN(result_mib << 20, limit.rlim_cur / 16), page);
    worker->shared = mmap(NULL, worker->shared_size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return worker->shared != MAP_FAILED;
}

bool worker_start(struct worker *worker)
{
    pid_t parent = getpid();
    worker->pid = 0;
    if (!map_shared(worker))
        return false;
    pid_t pid = fork();
    if (pid == 0)
        work(worker, parent);
    if (pid < 0) {
        munmap(worker->shared, worker->shared_size);
        return false;
    }
    worker->pid = pid;
    worker->polled_ns = clock_now_ns();
    worker->stalled_ns = worker->spent_ns = 0;
    return true;
}

/* The supervisor's loop may have collected it already. */
static bool has_ended(const struct worker *worker)
{
    return waitpid(worker->pid, NULL, WNOHANG) != 0;
}

static void leave_behind(struct worker *worker)
{
    if (worker->pid)
        munmap(worker->shared, worker->shared_size);
    worker->pid = 0;
}

void worker_cancel(struct worker *worker)
{
    if (worker->pid && !has_ended(worker))
        kill(worker->pid, SIGKILL);
    leave_behind(worker);
}

static void take_results(struct worker *worker)
{
    const struct worker_memory *shared = worker->shared;
    memcpy(worker->state, shared->saved, worker->state_size);
    arena_restore(worker->arena, shared->saved + worker->state_size);
    arena_take_space(worker->arena, space_of(worker), worker->shared_size - worker->saved_size,
                     shared->arena.space_used);
    worker->arena->next = shared->arena.next;
    worker->arena->left = shared->arena.left;
    munmap(worker->shared, worker->saved_size);
    worker->pid = 0;
}

static const char *proc_file(struct arena *arena, pid_t pid, const char *name)
{
    const char *text =
        file_read(arena, arena_printf(arena, "/proc/%d/%s", pid, name), SUBJECT_LIMIT, NULL);
    return text ? text : "";
}

/* "SIZE RESIDENT SHARED", in pages. The kernel can drop the shared ones, which are files'. */
static int64_t private_bytes(pid_t pid)
{
    SCRATCH_ARENA(scratch);
    char *rest;
    strtoll(proc_file(&scratch, pid, "statm"), &rest, 10);
    int64_t resident = strtoll(rest, &rest, 10);
    return (resident - strtoll(rest, NULL, 10)) * getpagesize();
}

/* One that only waits for a processor on a busy node has not stalled. */
static bool has_moved(struct worker *worker)
{
    SCRATCH_ARENA(scratch);
    clockid_t clock;
    struct timespec used = {0};
    int64_t before = worker->cpu_ns;
    if (clock_getcpuclockid(worker->pid, &clock) == 0)
        clock_gettime(clock, &used);
    worker->cpu_ns = used.tv_sec * NS_PER_S + used.tv_nsec;
    return worker->cpu_ns != before ||
           text_starts(strrchr(proc_file(&scratch, worker->pid, "stat"), ')'), ") R");
}

/* NULL outside all parts. */
static const struct entered_part *innermost_part(const struct worker *worker)
{
    int depth = MIN(worker->shared->depth, DEPTH_LIMIT);
    return depth ? &worker->shared->parts[depth - 1] : NULL;
}

/* Why the worker must be abandoned, or NULL. */
static const char *limit_passed(struct worker *worker, struct arena *scratch)
{
    int64_t now = clock_now_ns(), poll_ns = WORKER_POLL_MS * NS_PER_MS;
    if (now - worker->polled_ns < poll_ns / 2)
        return NULL;
    /* The time for which we were stopped too does not count. */
    int64_t passed = MIN(now - worker->polled_ns, 4 * poll_ns);
    worker->polled_ns = now;
    worker->stalled_ns = has_moved(worker) ? 0 : worker->stalled_ns + passed;
    worker->spent_ns = worker->changes == worker->shared->changes ? worker->spent_ns + passed : 0;
    worker->changes = worker->shared->changes;

    const struct entered_part *inner = innermost_part(worker);
    const struct worker_part *part = inner ? &inner->part : worker->whole;
    int stall_ms = part->stall_ms ? part->stall_ms : WORKER_STALL_MS;
    int limit_s = part->limit_s ? part->limit_s : WORKER_LIMIT_S;
    stall_ms = worker->hurried ? MIN(stall_ms, WORKER_HURRIED_STALL_MS) : stall_ms;
    if (worker->stalled_ns >= stall_ms * NS_PER_MS)
        return arena_printf(scratch, "a file system gave no answer for %g s", stall_ms / 1000.0);
    if (worker->spent_ns >= limit_s * NS_PER_S)
        return arena_printf(scratch, "it took more than %d s", limit_s);
    int memory_mib = worker->whole->memory_mib ? worker->whole->memory_mib : WORKER_MEMORY_MIB;
    if (private_bytes(worker->pid) - private_bytes(getpid()) > (int64_t)memory_mib << 20)
        return arena_printf(scratch, "it took more than %d MiB of memory", memory_mib);
    return NULL;
}

bool worker_is_waiting(const struct worker *worker)
{
    return worker->stalled_ns > 0;
}

void worker_give_up(struct worker *worker, const char *why)
{
    struct arena *arena = worker->arena;
    worker_cancel(worker);
    worker->trouble = arena_strdup(arena, why);
    vec_add(arena, &worker->left_out, arena_printf(arena, "%s: %s", worker->whole->what, why));
}

/* A dead mount would otherwise cost a wait for each path that leads into it. */
static void widen_failure(const struct worker *worker, struct entered_part *failed)
{
    SCRATCH_ARENA(scratch);
    vec_each (earlier, &worker->skipped) {
        const char *folder = failed->part.widen && failed->stalled && earlier->stalled &&
                                     earlier->part.what == failed->part.what
                                 ? failed->part.widen(&scratch, earlier->subject, failed->subject)
                                 : NULL;
        if (folder)
            snprintf(failed->subject, sizeof failed->subject, "%s", folder);
    }
}

/* False if another worker has taken over. */
static bool abandon(struct worker *worker, const char *why)
{
    struct arena *arena = worker->arena;
    const struct entered_part *inner = innermost_part(worker);
    struct entered_part failed = inner && !worker->survives ? *inner : (struct entered_part){0};
    if (worker->survives && worker->stalled_ns)
        leave_behind(worker);
    worker_cancel(worker);
    if (failed.part.what) {
        size_t limit = worker->whole->failures ? worker->whole->failures : WORKER_FAILURES;
        failed.stalled = worker->stalled_ns > 0;
        widen_failure(worker, &failed);
        vec_add(arena, &worker->skipped, failed);
        vec_add(arena, &worker->left_out,
                arena_printf(arena, "%s%.*s: %s", failed.part.what, SUBJECT_LIMIT - 1,
                             failed.subject, why));
        if (worker->skipped.count < limit && worker_start(worker))
            return false;
    }
    worker_give_up(worker, why);
    return true;
}

bool worker_poll(struct worker *worker)
{
    SCRATCH_ARENA(scratch);
    bool done = __atomic_load_n(&worker->shared->done, __ATOMIC_ACQUIRE);
    if (!(done && worker->caller_reaps) && !has_ended(worker)) {
        const char *why = limit_passed(worker, &scratch);
        return why && abandon(worker, why);
    }
    if (!worker->shared->done)
        return abandon(worker, "cudiag's reader crashed, or ran out of memory");
    take_results(worker);
    return true;
}

/* Within a worker, the step is just another part. */
static bool run_as_part(struct worker *worker)
{
    worker->trouble = "it was abandoned";
    WORKER_PART (worker->whole, "") {
        worker->step(worker->arena, worker->state);
        worker->trouble = NULL;
    }
    return !worker->trouble;
}

static void complete(struct worker *worker, bool is_started)
{
    const struct timespec patience = clock_span(WORKER_POLL_MS * NS_PER_MS);
    struct sigaction on_child;
    sigset_t child, mask;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child, &mask);
    /* The user may have it ignored, and then none is sent. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    if (is_started || worker_start(worker))
        while (!worker_poll(worker))
            sigtimedwait(&child, NULL, &patience);
    else
        worker->step(worker->arena, worker->state);
    sigaction(SIGCHLD, &on_child, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void worker_await(struct worker *worker)
{
    complete(worker, true);
}

bool worker_run(struct worker *worker)
{
    if (self)
        return run_as_part(worker);
    complete(worker, false);
    return !worker->trouble;
}
