/* A file is written under another name and then renamed. */
#include "cli/output.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/uninterrupted.h"

static int create_beside(struct arena *arena, const char *path, char **temporary)
{
    *temporary = arena_printf(arena, "%s/.cudiag-XXXXXX", path_folder(arena, path));
    return mkostemp(*temporary, O_CLOEXEC);
}

static bool try_creating(const void *path)
{
    SCRATCH_ARENA(scratch);
    char *temporary;
    AUTO_CLOSE int fd = create_beside(&scratch, path, &temporary);
    return fd >= 0 && unlink(temporary) == 0;
}

static bool can_create(const struct output *output)
{
    return uninterrupted_run(try_creating, output->path, output->stall_s);
}

/* Such a name may lead to a file that the program is writing too. */
static bool names_descriptor(const char *path)
{
    static const char *const prefixes[] = {"/dev/std", "/dev/fd/", "/proc/self/fd/", NULL};
    return text_starts_any(path, prefixes);
}

static bool prepare_file(struct arena *arena, struct output *output)
{
    struct stat status;
    const char *path = output->path;
    if (stat(path, &status)) {
        if (errno != ENOENT || text_ends(path, "/"))
            return false;
        const char *target = file_link_target(arena, path);
        output->path = target ? path_from(arena, path_folder(arena, path), target) : path;
        return target ? prepare_file(arena, output) : can_create(output);
    }
    if (!S_ISREG(status.st_mode) || names_descriptor(path)) {
        output->fd =
            open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (output->impatient ? O_NONBLOCK : 0));
        return output->fd >= 0 && fcntl(output->fd, F_SETFL, O_APPEND) == 0;
    }
    const char *real = file_real_path(arena, path);
    output->path = real ? real : path;
    if (access(path, W_OK))
        return false;
    /* In a folder that is not ours, the file can only be written in place. */
    if (can_create(output))
        return true;
    if (errno != ETIMEDOUT)
        output->fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return output->fd >= 0;
}

/* Asks what we are about to ask, where the wait can be abandoned. */
static bool look_at(const void *path)
{
    SCRATCH_ARENA(scratch);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file_read(&scratch, path, 1, NULL);
    return true;
}

/* In `cudiag --json ./app input`, the program is taken for the report's name. */
static bool holds_program(struct arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || names_descriptor(path))
        return false;
    const char *start = file_read(arena, path, SELFMAG, NULL);
    return text_starts(start, ELFMAG) || text_starts(start, "#!");
}

bool output_prepare(struct arena *arena, struct output *output, const char *path, int fallback_fd,
                    struct error *error)
{
    int stream = text_equal(path, "-") ? STDOUT_FILENO : path ? -1 : fallback_fd;
    *output = (struct output){path, -1, .impatient = output->impatient, .stall_s = output->stall_s};
    if (stream >= 0) {
        /* A copy, because standard output is handed over to the program. */
        output->path = stream == STDOUT_FILENO ? "standard output" : "standard error";
        output->fd = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        return output->fd >= 0 || error_set(error, "cannot write to %s: %m", output->path);
    }
    if (path && !uninterrupted_run(look_at, path, output->stall_s))
        return error_set(error, "cannot write to %s: %m", path);
    if (path && holds_program(arena, path))
        return error_set(error, "will not write a report over %s, which is a program", path);
    return !path || prepare_file(arena, output) || error_set(error, "cannot write to %s: %m", path);
}

static mode_t mode_for(const char *path)
{
    struct stat status;
    mode_t mask = umask(0);
    umask(mask);
    return stat(path, &status) == 0 ? status.st_mode & 0777 : 0666 & ~mask;
}

struct replacement {
    const char *path, *text;
};

static bool replace_file(const void *context)
{
    const struct replacement *replacement = context;
    const char *path = replacement->path, *text = replacement->text;
    SCRATCH_ARENA(scratch);
    char *temporary;
    int fd = create_beside(&scratch, path, &temporary);
    if (fd < 0)
        return false;
    fchmod(fd, mode_for(path));
    bool written = file_write_all(fd, text, strlen(text));
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return true;
    int reason = errno;
    unlink(temporary);
    errno = reason;
    return false;
}

bool output_write(const struct output *output, const char *text, struct error *error)
{
    bool done = output->fd >= 0
                    ? file_write_all(output->fd, text, strlen(text))
                    : uninterrupted_run(replace_file, &(struct replacement){output->path, text},
                                        STALL_AFTER_RUN_S);
    return done || error_set(error, "cannot write to %s: %m", output->path);
}
