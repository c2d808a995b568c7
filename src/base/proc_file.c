/* A process may end at any time, so each of these can come back empty. */
#include "base/proc_file.h"

#include "base/text.h"

enum { TEXT_LIMIT = 64 << 20, LIST_LIMIT = 8 << 20 };

const char *proc_path(struct arena *arena, pid_t pid, const char *name)
{
    return arena_printf(arena, "/proc/%d/%s", pid, name);
}

const char *proc_text(struct arena *arena, pid_t pid, const char *name)
{
    return file_read(arena, proc_path(arena, pid, name), TEXT_LIMIT, NULL);
}

const char *proc_link(struct arena *arena, pid_t pid, const char *name)
{
    return file_link_target(arena, proc_path(arena, pid, name));
}

struct strings proc_list(struct arena *arena, pid_t pid, const char *name)
{
    return file_read_strings(arena, proc_path(arena, pid, name), LIST_LIMIT);
}

pid_t proc_parent(pid_t pid)
{
    SCRATCH_ARENA(scratch);
    return (pid_t)text_number_after(proc_text(&scratch, pid, "status"), "\nPPid:");
}
