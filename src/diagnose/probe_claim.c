/* Without a claim nobody probes, which is better than everybody. */
#include "diagnose/probe_claim.h"

#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/rank.h"

enum { CLAIM_LASTS_S = 600, PATIENCE_S = 60 };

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
    struct claims claims;
    int socket;
    bool won;
};

static void claim_step(struct arena *arena, void *state)
{
    (void)arena;
    const struct strings nothing = {0};
    struct claim_attempt *attempt = state;
    struct claim claim = claim_take(&attempt->claims, &nothing);
    attempt->won = claim.fd >= 0 && send_descriptor(attempt->socket, claim.fd) &&
                   claim_settle(&claim, &nothing);
}

/* The lock must outlast the worker, until this rank has reported. So the worker sends us its
 * descriptor, which stays open in the socket, unread, until we exit. */
bool probe_claim(struct session *session)
{
    static const struct worker_part whole = {.what = "the claim on this node's probe"};
    struct evidence *evidence = &session->report.evidence;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends))
        return false;
    struct claim_attempt attempt = {
        .claims = {.arena = session->arena,
                   .topic = "probe",
                   .launch = rank_launch(session->arena, &evidence->rank),
                   .rank = -1,
                   .lasts_s = CLAIM_LASTS_S,
                   .patience_s = PATIENCE_S,
                   .one_at_a_time = true},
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
