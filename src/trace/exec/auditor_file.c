/* The loader splits its lists at spaces and colons and expands `$`, with no way to quote them. */
#include "trace/exec/auditor_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "elf/binary.h"
#include "target/live/proc.h"

void auditor_file_open(struct arena *arena, struct auditor_file *module, const char *path)
{
    *module = (struct auditor_file){.path = path, .name = path};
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

static bool sees_our_descriptors(const struct process *process)
{
    SCRATCH_ARENA(scratch);
    return proc_shares_namespace(process->pid, "ns/user") && !process->inner_pid &&
           (!process->root ||
            looks_the_same_to(process->pid, proc_path(&scratch, getpid(), "exe")));
}

enum auditor_reach auditor_file_reach(const struct auditor_file *module,
                                      const struct process *process)
{
    SCRATCH_ARENA(scratch);
    pid_t pid = process->pid;
    struct stat status;
    if (stat(proc_path(&scratch, pid, ""), &status) || status.st_uid != geteuid() ||
        status.st_gid != getegid() ||
        (!process->inner_pid && !proc_shares_namespace(pid, "ns/pid")))
        return REACH_NONE;
    bool sees_name = looks_the_same_to(pid, module->name);
    if (sees_name && sees_our_descriptors(process))
        return REACH_SHARED;
    if (sees_name && !module->fd)
        return REACH_BY_NAME;
    return lstat(proc_path(&scratch, pid, "root/proc/self"), &status) ? REACH_NONE : REACH_BY_COPY;
}

/* Each process keeps its copy in memory, so symbols and debug information are left out. */
struct auditor_image auditor_file_read_image(struct arena *arena, const struct auditor_file *module)
{
    AUTO_BINARY(binary);
    GElf_Phdr segment;
    size_t size = sizeof(Elf64_Ehdr);
    if (!binary_open(&binary, module->path, NULL))
        return (struct auditor_image){0};
    for (size_t i = 0; i < binary.segment_count; i++)
        if (gelf_getphdr(binary.elf, (int)i, &segment))
            size = MAX(size, segment.p_offset + segment.p_filesz);
    if (binary.excerpt.bytes || size > binary.size)
        return (struct auditor_image){0};
    Elf64_Ehdr *header = memcpy(arena_alloc(arena, size), binary.bytes, size);
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    return (struct auditor_image){(const char *)header, size};
}

/* `ulimit -f` applies to a memfd too. */
bool auditor_file_copy(const struct auditor_file *module, const char *memfd)
{
    const struct auditor_image *image = &module->image;
    struct rlimit limit;
    AUTO_CLOSE int fd = open(memfd, O_WRONLY | O_CLOEXEC);
    return image->size && getrlimit(RLIMIT_FSIZE, &limit) == 0 && image->size <= limit.rlim_cur &&
           write(fd, image->bytes, image->size) == (ssize_t)image->size;
}

bool auditor_file_is_barred_by_privilege(const char *program)
{
    struct stat file;
    return stat(program, &file) == 0 && ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
                                         (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
                                         getxattr(program, "security.capability", NULL, 0) > 0);
}
