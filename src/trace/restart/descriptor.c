/* A stat could wait for ever on a dead mount. The link and fdinfo come from the kernel's memory. */
#include "trace/restart/descriptor.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "target/live/proc.h"

/* Before Linux 5.15, one protocol name stands for every type of Unix socket. */
static bool is_listed_as_stream(struct arena *scratch, pid_t thread, uint64_t inode)
{
    const char *table = proc_text(scratch, thread, "net/unix");
    struct strings lines = text_split(scratch, table ? table : "", "\n");
    vec_each (line, &lines) {
        char type[8], number[24];
        if (sscanf(*line, "%*s %*s %*s %*s %7s %*s %23s", type, number) == 2 &&
            strtoull(number, NULL, 10) == inode)
            return strtol(type, NULL, 16) == SOCK_STREAM;
    }
    return false;
}

static enum descriptor_kind socket_kind(struct arena *scratch, pid_t thread, const char *entry,
                                        uint64_t inode)
{
    char protocol[32] = "";
    getxattr(proc_path(scratch, thread, entry), "system.sockprotoname", protocol,
             sizeof protocol - 1);
    if (text_starts(protocol, "TCP") || text_starts(protocol, "MPTCP"))
        return DESCRIPTOR_TCP;
    if (text_equal(protocol, "UNIX-STREAM") ||
        (text_equal(protocol, "UNIX") && is_listed_as_stream(scratch, thread, inode)))
        return DESCRIPTOR_UNIX_STREAM;
    return DESCRIPTOR_OTHER_SOCKET;
}

static bool is_generator(const char *path)
{
    return text_equal(path, "/dev/zero") || text_equal(path, "/dev/full") ||
           text_equal(path, "/dev/urandom") || text_equal(path, "/dev/random");
}

struct descriptor descriptor_examine(pid_t thread, int number)
{
    SCRATCH_ARENA(scratch);
    const char *entry = arena_printf(&scratch, "fd/%d", number);
    const char *target = proc_link(&scratch, thread, entry);
    const char *info = proc_text(&scratch, thread, arena_printf(&scratch, "fdinfo/%d", number));
    const char *flags = info ? strstr(info, "\nflags:") : NULL;
    if (!target || !flags)
        return (struct descriptor){DESCRIPTOR_UNKNOWN};
    struct descriptor descriptor = {
        .socket = text_starts(target, "socket:[") ? strtoull(strchr(target, '[') + 1, NULL, 10) : 0,
        .blocks = !(strtol(flags + strlen("\nflags:"), NULL, 8) & O_NONBLOCK)};
    if (descriptor.socket)
        descriptor.kind = socket_kind(&scratch, thread, entry, descriptor.socket);
    else if (is_generator(target))
        descriptor.kind = DESCRIPTOR_GENERATOR;
    else
        descriptor.kind = text_starts(info, "pos:\t0\n") ? DESCRIPTOR_STREAM : DESCRIPTOR_FILE;
    return descriptor;
}
