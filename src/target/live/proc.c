/* Parsers for /proc, whose formats proc(5) gives. */
#include "target/live/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

bool proc_is_ours(void)
{
    SCRATCH_ARENA(scratch);
    const char *self = file_link_target(&scratch, "/proc/self");
    return self && strtol(self, NULL, 10) == getpid();
}

const char *proc_name(struct arena *arena, pid_t pid)
{
    const char *name = proc_text(arena, pid, "comm");
    return name ? arena_strndup(arena, name, strcspn(name, "\n")) : NULL;
}

static int64_t soft_limit(pid_t pid, int resource)
{
    struct rlimit limit;
    return prlimit(pid, resource, NULL, &limit) ? -1 : (int64_t)limit.rlim_cur;
}

struct limits proc_limits(pid_t pid)
{
    return (struct limits){soft_limit(pid, RLIMIT_STACK), soft_limit(pid, RLIMIT_AS),
                           .data = soft_limit(pid, RLIMIT_DATA)};
}

bool proc_shares_namespace(pid_t pid, const char *kind)
{
    SCRATCH_ARENA(scratch);
    const char *theirs = proc_link(&scratch, pid, kind),
               *ours = proc_link(&scratch, getpid(), kind);
    return !theirs || !ours || strcmp(theirs, ours) == 0;
}

/* In another mount namespace, even the same folder has other things mounted below it. */
const struct root *proc_root(struct arena *arena, pid_t pid, const struct root *known)
{
    SCRATCH_ARENA(scratch);
    const char *folder = proc_path(&scratch, pid, "root"),
               *prefix = file_link_target(&scratch, folder);
    if (!prefix)
        return known;
    if (!prefix[1] && proc_shares_namespace(pid, "ns/mnt") && file_same(folder, "/"))
        return NULL;
    struct root *root = arena_alloc(arena, sizeof *root);
    struct stat status;
    if (stat(folder, &status))
        status = (struct stat){0};
    *root =
        (struct root){arena_strdup(arena, folder), prefix[1] ? arena_strdup(arena, prefix) : NULL,
                      proc_link(arena, pid, "ns/mnt"), status.st_dev, status.st_ino};
    return root;
}

static const char *field(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

static int seccomp_filters(const char *status)
{
    int count = (int)strtol(field(status, "\nSeccomp_filters:"), NULL, 10);
    return !count && strtol(field(status, "\nSeccomp:"), NULL, 10) ? -1 : count;
}

/* The list has one id for each namespace, from that of /proc inwards. */
static pid_t innermost_id(const char *ids)
{
    const char *last = memrchr(ids, '\t', strcspn(ids, "\n"));
    return last && last > ids ? (pid_t)strtol(last, NULL, 10) : 0;
}

bool proc_status(pid_t pid, struct proc_status *status)
{
    SCRATCH_ARENA(scratch);
    const char *text = proc_text(&scratch, pid, "status");
    if (!text)
        return false;
    const char *ids = field(text, "\nNStgid:");
    size_t ids_length = strcspn(ids, "\n");
    char *after_real_user;
    strtoul(field(text, "\nUid:"), &after_real_user, 10);
    *status = (struct proc_status){
        .state = *field(text, "\nState:\t"),
        .process = (pid_t)strtol(field(text, "\nTgid:"), NULL, 10),
        .parent = (pid_t)strtol(field(text, "\nPPid:"), NULL, 10),
        .tracer = (pid_t)strtol(field(text, "\nTracerPid:"), NULL, 10),
        .inner_id = innermost_id(field(text, "\nNSpid:")),
        .user = strtoul(after_real_user, NULL, 10),
        .threads = (int)strtol(field(text, "\nThreads:"), NULL, 10),
        .seccomp_filters = seccomp_filters(text),
        .no_new_privileges = *field(text, "\nNoNewPrivs:\t") == '1',
        .is_init = ids_length >= 2 && strncmp(ids + ids_length - 2, "\t1", 2) == 0,
        .pending = strtoull(field(text, "\nSigPnd:"), NULL, 16) |
                   strtoull(field(text, "\nShdPnd:"), NULL, 16),
        .ignored = strtoull(field(text, "\nSigIgn:"), NULL, 16),
        .caught = strtoull(field(text, "\nSigCgt:"), NULL, 16),
    };
    return true;
}

/* Counted from the parenthesis after the name. */
enum stat_field {
    STAT_CHILDREN_FAULTS = 9,
    STAT_USER_TIME = 12,
    STAT_CHILDREN_SYSTEM_TIME = 15,
    STAT_START_TIME = 20,
};

static uint64_t stat_sum(pid_t pid, enum stat_field first, enum stat_field last)
{
    SCRATCH_ARENA(scratch);
    const char *line = proc_text(&scratch, pid, "stat");
    struct strings fields = text_split(&scratch, line ? strrchr(line, ')') : NULL, " ");
    uint64_t sum = 0;
    for (size_t i = first; i <= last && i < fields.count; i++)
        sum += strtoull(fields.at[i], NULL, 10);
    return sum;
}

uint64_t proc_start_time(pid_t pid)
{
    return stat_sum(pid, STAT_START_TIME, STAT_START_TIME);
}

uint64_t proc_children_faults(pid_t pid)
{
    return stat_sum(pid, STAT_CHILDREN_FAULTS, STAT_CHILDREN_FAULTS);
}

int64_t proc_cpu_ns(pid_t pid)
{
    return (int64_t)stat_sum(pid, STAT_USER_TIME, STAT_CHILDREN_SYSTEM_TIME) *
           (NS_PER_S / sysconf(_SC_CLK_TCK));
}

void proc_add_descendants(struct arena *arena, struct numbers *pids)
{
    struct numbers all = file_list_numbers(arena, "/proc");
    pid_t *parents = arena_alloc(arena, all.count * sizeof *parents);
    struct proc_status status;
    for (size_t i = 0; i < all.count; i++)
        parents[i] = proc_status(all.at[i], &status) ? status.parent : 0;
    vec_each (pid, pids)
        for (size_t i = 0; i < all.count; i++)
            parents[i] = all.at[i] == *pid ? 0 : parents[i];
    for (size_t known = 0; known < pids->count; known++)
        for (size_t i = 0; i < all.count; i++)
            if (parents[i] == pids->at[known]) {
                parents[i] = 0;
                vec_add(arena, pids, all.at[i]);
            }
}

int proc_open_memory(pid_t pid)
{
    SCRATCH_ARENA(scratch);
    return open(proc_path(&scratch, pid, "mem"), O_RDWR | O_CLOEXEC);
}

const char *proc_ptrace_obstacle(struct arena *arena, pid_t pid, int reason)
{
    struct proc_status status = {.user = geteuid()};
    bool own_child = pid == getpid();
    proc_status(pid, &status);
    if (status.tracer)
        return arena_printf(arena, "it is traced already, by %s (pid %d)",
                            proc_name(arena, status.tracer), status.tracer);
    if (status.user != geteuid() && geteuid() != 0)
        return arena_printf(arena, "it belongs to another user, uid %u", status.user);
    const char *scope = file_read(arena, "/proc/sys/kernel/yama/ptrace_scope", 1, NULL);
    if (scope && *scope >= (geteuid() == 0 ? '3' : own_child ? '2' : '1'))
        return arena_printf(arena, "kernel.yama.ptrace_scope is %s", scope);
    const char *ours = proc_text(arena, getpid(), "status");
    if (ours && strtol(field(ours, "\nSeccomp:"), NULL, 10))
        return "a seccomp filter is in force, as in a container without CAP_SYS_PTRACE";
    if (!own_child && !proc_link(arena, pid, "exe"))
        return "it is privileged or not dumpable, which takes CAP_SYS_PTRACE";
    return strerror(reason);
}
