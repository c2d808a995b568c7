/* Whole-file reads that also suit /proc, whose files have no size. */
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

void file_close(const int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

char *file_read_fd(struct arena *arena, int fd, size_t limit, size_t *size)
{
    struct stat status;
    size_t expected = fstat(fd, &status) ? 0 : status.st_size + 1;
    size_t capacity = MIN(limit, MAX(expected, 4000));
    char *bytes = arena_alloc(arena, capacity + 1);
    size_t used = 0;
    for (ssize_t got = 1; got && used < limit; used += got) {
        if (used == capacity) {
            capacity = MIN(limit, 2 * capacity);
            bytes = memcpy(arena_alloc(arena, capacity + 1), bytes, used);
        }
        got = TEMP_FAILURE_RETRY(read(fd, bytes + used, capacity - used));
        if (got < 0)
            return NULL;
    }
    if (size)
        *size = used;
    return bytes;
}

struct strings file_read_strings(struct arena *arena, const char *path, size_t limit)
{
    struct strings list = {0};
    size_t size = 0;
    const char *bytes = file_read(arena, path, limit, &size);
    for (size_t at = 0; bytes && at < size; at += strlen(bytes + at) + 1)
        vec_add(arena, &list, bytes + at);
    return list;
}

ssize_t file_copy_pipe(int from, int to)
{
    int size = fcntl(from, F_GETPIPE_SZ);
    return size > 0 && fcntl(to, F_SETPIPE_SZ, size) > 0 ? tee(from, to, size, SPLICE_F_NONBLOCK)
                                                         : -1;
}

int file_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size)
{
    AUTO_CLOSE int fd = file_open(path);
    return fd < 0 ? NULL : file_read_fd(arena, fd, limit, size);
}

const char *file_link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : arena_strndup(arena, target, length);
}

const char *file_real_path(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return arena_strdup(arena, realpath(path, real));
}

struct numbers file_list_numbers(struct arena *arena, const char *folder)
{
    struct numbers numbers = {0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (*entry->d_name >= '0' && *entry->d_name <= '9')
            vec_add(arena, &numbers, (int)strtol(entry->d_name, NULL, 10));
    if (entries)
        closedir(entries);
    return numbers;
}

bool file_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

bool file_make_folder(struct arena *arena, const char *path)
{
    const char *parent = path_folder(arena, path);
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    return errno == ENOENT && !text_equal(parent, path) && file_make_folder(arena, parent) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST);
}
