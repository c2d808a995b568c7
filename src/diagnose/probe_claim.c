/* The claim must outlive the rank that made it, so it is a file: one for each user, reused by
 * every job. Without it nobody probes, which is better than everybody. */
#include "diagnose/probe_claim.h"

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
#include "host/node.h"
#include "host/rank.h"

enum { CLAIM_LASTS_S = 600, LOCK_POLL_MS = 20, LOCK_PATIENCE_MS = 60000 };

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

struct claim_attempt {
    const char *launch;
    int socket;
    bool won;
};

static void claim_step(struct arena *arena, void *state)
{
    struct claim_attempt *attempt = state;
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
bool probe_claim(struct session *session)
{
    static const struct worker_part whole = {.what = "the claim on this node's probe",
                                             .limit_s = LOCK_PATIENCE_MS / 1000 + WORKER_LIMIT_S};
    struct evidence *evidence = &session->report.evidence;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends))
        return false;
    struct claim_attempt attempt = {.launch = rank_launch(session->arena, &evidence->rank),
                                    .socket = ends[1]};
    struct worker worker = {.step = claim_step,
                            .state = &attempt,
                            .state_size = sizeof attempt,
                            .whole = &whole,
                            .kept_fd = ends[1]};
    session_run_worker(session, evidence, &worker);
    close(ends[1]);
    if (!attempt.won)
        close(ends[0]);
    return attempt.won;
}
