/* The launcher ends the job at the first rank's exit, and the ranks did not all start together.
 * While this node's records keep coming, so do those of the other nodes. */
#include "diagnose/linger.h"

#include <signal.h>

#include "job/collect.h"

enum { QUIET_S = 3, LIMIT_S = 30 };

static bool is_told_to_end(const struct session *session)
{
    sigset_t pending;
    return session->report.evidence.interrupted ||
           (sigpending(&pending) == 0 && sigismember(&pending, SIGTERM));
}

void linger_for_other_ranks(const struct session *session)
{
    const struct evidence *evidence = &session->report.evidence;
    const char *folder = session->options.collect_folder;
    if (!session->is_rank || !folder || evidence->rank.size == 1 ||
        evidence->outcome.ending != ENDING_TIMEOUT)
        return;
    int waited_s = 0;
    while (!is_told_to_end(session) && collect_grows_within(folder, QUIET_S) && waited_s < LIMIT_S)
        waited_s += QUIET_S;
}
