/* In a container, some drivers give the pids of the host, which there belong to other processes or
 * to none. So a pid is believed only of a process that has the GPU open. */
#include "gpu/holders.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/proc_file.h"
#include "base/text.h"
#include "host/accounts.h"

enum { STATUS_LIMIT = 4096 };

/* The kernel gives the first namespace a fixed number, PROC_PID_INIT_INO. */
static bool sees_the_hosts_pids(struct arena *arena)
{
    return text_equal(file_link_target(arena, "/proc/self/ns/pid"), "pid:[4026531836]");
}

static bool is_device_file(const char *path, int minor)
{
    const char *name = path ? path_base(path) : "";
    if (!text_starts(name, "nvidia") || !isdigit((unsigned char)name[strlen("nvidia")]))
        return false;
    return minor < 0 || text_number_after(name, "nvidia") == minor;
}

/* The descriptors of another user's process cannot be read. */
static bool is_believable(int pid, int minor)
{
    SCRATCH_ARENA(scratch);
    const char *folder = proc_path(&scratch, pid, "fd");
    struct numbers descriptors = file_list_numbers(&scratch, folder);
    bool is_readable = false;
    vec_each (fd, &descriptors) {
        const char *path = file_link_target(&scratch, arena_printf(&scratch, "%s/%d", folder, *fd));
        if (is_device_file(path, minor))
            return true;
        is_readable |= path != NULL;
    }
    return !is_readable && sees_the_hosts_pids(&scratch);
}

static char *read_proc(struct arena *arena, int pid, const char *name)
{
    return file_read(arena, proc_path(arena, pid, name), STATUS_LIMIT, NULL);
}

/* Not from cmdline: reading that waits for a process that is stuck in the driver. */
static void name_holder(struct arena *arena, struct accounts *accounts, struct gpu_holder *holder)
{
    const char *name = read_proc(accounts->arena, holder->pid, "comm");
    const char *status = read_proc(accounts->arena, holder->pid, "status");
    if (name && *name)
        holder->name = arena_strndup(arena, name, strlen(name) - 1);
    if (status && strstr(status, "\nUid:"))
        holder->user =
            arena_strdup(arena, accounts_user_name(accounts, text_number_after(status, "\nUid:")));
}

static int largest_first(const void *left, const void *right)
{
    const struct gpu_holder *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes) : a->pid - b->pid;
}

void gpu_holders_name(struct arena *arena, struct gpu_memory *memory, int minor)
{
    SCRATCH_ARENA(scratch);
    struct accounts accounts = {.arena = &scratch};
    vec_each (holder, &memory->holders) {
        if (holder->pid > 0 && is_believable(holder->pid, minor))
            name_holder(arena, &accounts, holder);
        else
            holder->pid = 0;
    }
    if (memory->holders.count)
        qsort(memory->holders.at, memory->holders.count, sizeof *memory->holders.at, largest_first);
}
