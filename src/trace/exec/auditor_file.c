/* The loader splits its lists at spaces and colons and expands `$`, with no way to quote them. */
#include "trace/exec/auditor_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "target/live/proc.h"

void auditor_file_open(struct arena *arena, struct auditor_file *module, const char *path)
{
    *module = (struct auditor_file){path, 0};
    if (path && strpbrk(path, " :$")) {
        module->fd = open(path, O_RDONLY | O_CLOEXEC);
        module->name = arena_printf(arena, "/proc/%d/fd/%d", getpid(), module->fd);
    }
}

void auditor_file_close(struct auditor_file *module)
{
    if (module->fd > 0)
        close(module->fd);
}

static bool looks_the_same_to(pid_t pid, const char *path)
{
    SCRATCH_ARENA(scratch);
    return file_same(path, arena_printf(&scratch, "/proc/%d/root%s", pid, path));
}

bool auditor_file_reaches(const struct auditor_file *module, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    pid_t pid = process->pid;
    struct stat owner;
    return stat(proc_path(&scratch, pid, ""), &owner) == 0 && owner.st_uid == geteuid() &&
           owner.st_gid == getegid() && proc_shares_namespace(pid, "ns/pid") &&
           looks_the_same_to(pid, module->name) &&
           (!process->root || looks_the_same_to(pid, proc_path(&scratch, getpid(), "exe")));
}

bool auditor_file_is_barred_by_privilege(const char *program)
{
    struct stat file;
    return stat(program, &file) == 0 && ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
                                         (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
                                         getxattr(program, "security.capability", NULL, 0) > 0);
}
