/* A shell that became cudiag by exec may have left it children, which are none of ours to end. */
#include "trace/trial/survivors.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "target/live/proc.h"

enum { UNKILLABLE_MS = 5000, POLL_MS = 2 };

static struct numbers children_except(struct arena *arena, const struct numbers *others)
{
    struct numbers all = {0}, children = {0};
    siginfo_t info;
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && proc_is_ours())
        all = file_list_numbers(arena, "/proc");
    vec_each (pid, &all)
        if (proc_parent(*pid) == getpid() && !numbers_contain(others, *pid))
            vec_add(arena, &children, *pid);
    return children;
}

struct numbers survivors_adopt(struct arena *arena)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return children_except(arena, &(struct numbers){0});
}

/* Their own children become ours in turn. */
static bool kill_children(const struct numbers *earlier_children)
{
    SCRATCH_ARENA(scratch);
    struct numbers children = children_except(&scratch, earlier_children);
    vec_each (pid, &children)
        if (waitpid(*pid, NULL, WNOHANG) == 0)
            kill(*pid, SIGKILL);
    return children.count;
}

void survivors_kill(const struct numbers *earlier_children)
{
    int64_t deadline_ns = clock_in_ms(UNKILLABLE_MS);
    while (kill_children(earlier_children) && clock_now_ns() < deadline_ns)
        clock_sleep(POLL_MS * NS_PER_MS);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}
