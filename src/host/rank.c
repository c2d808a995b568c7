/* An MPI launcher inside a Slurm job leaves Slurm's variables too, so its own come first. */
#include "host/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/worker.h"
#include "host/node.h"

enum { CLAIM_LASTS_S = 600, LOCK_POLL_MS = 20, LOCK_PATIENCE_MS = 60000 };

static int number_in(const struct strings *environment, const char *name)
{
    char *end;
    const char *text = name ? strings_value(environment, name) : NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

/* A batch script and an interactive shell have SLURM_PROCID=0 too, and are no ranks. */
static bool is_slurm_shell(const struct strings *environment)
{
    return number_in(environment, "SLURM_PROCID") == 0 &&
           (strings_value(environment, "SLURM_PTY_PORT") ||
            (strings_value(environment, "SLURM_JOB_ID") &&
             number_in(environment, "SLURM_STEP_ID") < 0));
}

static const char *job_in(struct arena *arena, const struct strings *environment)
{
    const char *job = strings_value(environment, "PMIX_NAMESPACE"),
               *slurm = strings_value(environment, "SLURM_JOB_ID");
    const char *step = strings_value(environment, "SLURM_STEP_ID");
    job = job ? job : strings_value(environment, "PALS_APID");
    return job || !slurm || !step ? job : arena_printf(arena, "%s.%s", slurm, step);
}

struct rank rank_from(struct arena *arena, const struct strings *environment)
{
    static const struct {
        const char *name, *rank, *size;
    } launchers[] = {
        {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI", "PMI_RANK", "PMI_SIZE"},
        {"PALS", "PALS_RANKID", NULL},
        {"PMIx", "PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
        {"Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        int number = number_in(environment, launchers[i].rank),
            size = number_in(environment, launchers[i].size);
        if (number >= 0 && !(text_equal(launchers[i].name, "Slurm") && is_slurm_shell(environment)))
            return (struct rank){launchers[i].name, number, size > number ? size : 0,
                                 job_in(arena, environment)};
    }
    return (struct rank){0};
}

/* Hydra names no job, but holds the other end of each local rank's socket. */
static const char *launch_of(struct arena *arena, const struct rank *rank)
{
    struct strings environment = strings_of(arena, environ);
    struct ucred peer = {.pid = getppid()};
    if (rank->job)
        return rank->job;
    getsockopt(number_in(&environment, "PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer,
               &(socklen_t){sizeof peer});
    return arena_printf(arena, "launcher %d", peer.pid);
}

static bool lock(int fd)
{
    for (int waited_ms = 0; flock(fd, LOCK_EX | LOCK_NB); waited_ms += LOCK_POLL_MS)
        if (errno != EWOULDBLOCK || waited_ms > LOCK_PATIENCE_MS ||
            !clock_sleep(LOCK_POLL_MS * NS_PER_MS))
            return false;
    return true;
}

static bool claim(struct arena *arena, int fd, const char *launch)
{
    struct stat status;
    if (fstat(fd, &status) || status.st_uid != getuid() || !S_ISREG(status.st_mode) || !lock(fd) ||
        fstat(fd, &status))
        return false;
    if (text_equal(file_read_fd(arena, fd, PATH_MAX, NULL), launch) &&
        time(NULL) - status.st_mtime < CLAIM_LASTS_S)
        return false;
    return ftruncate(fd, 0) == 0 && pwrite(fd, launch, strlen(launch), 0) > 0;
}

static bool send_descriptor(int socket, int fd)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    return sendmsg(socket, &message, 0) == 0;
}

struct probe_claim {
    const char *launch;
    int socket;
    bool won;
};

/* The claim must outlive the rank that made it, so it is a file: one for each user, reused by
 * every job. Without it nobody probes, which is better than everybody. */
static void claim_step(struct arena *arena, void *state)
{
    struct probe_claim *attempt = state;
    const char *folder = getenv("TMPDIR");
    const char *path =
        arena_printf(arena, "%s/cudiag-probe-%u@%s", folder && *folder ? folder : "/tmp", getuid(),
                     path_base(node_name(arena)));
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, 0600);
    attempt->won =
        fd >= 0 && claim(arena, fd, attempt->launch) && send_descriptor(attempt->socket, fd);
}

/* The lock must outlast the worker, until this rank has reported. So the worker sends us its
 * descriptor, which stays open in the socket, unread, until we exit. */
bool rank_claims_probe(struct arena *arena, const struct rank *rank, struct strings *unseen)
{
    static const struct worker_part whole = {.what = "the claim on this node's probe",
                                             .limit_s = LOCK_PATIENCE_MS / 1000 + WORKER_LIMIT_S};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends))
        return false;
    struct probe_claim attempt = {.launch = launch_of(arena, rank), .socket = ends[1]};
    struct worker worker = {.step = claim_step,
                            .arena = arena,
                            .state = &attempt,
                            .state_size = sizeof attempt,
                            .whole = &whole,
                            .kept_fd = ends[1]};
    worker_run(&worker);
    vec_each (what, &worker.left_out)
        vec_add(arena, unseen, *what);
    close(ends[1]);
    if (!attempt.won)
        close(ends[0]);
    return attempt.won;
}
