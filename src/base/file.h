/* Reading small files and links, and descriptors that close themselves. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

void file_close(const int *fd);
#define AUTO_CLOSE __attribute__((cleanup(file_close)))

/* Up to `limit` bytes, with a NUL after them; NULL and errno on failure. `size` may be NULL. */
char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size);
char *file_read_fd(struct arena *arena, int fd, size_t limit, size_t *size);
/* The strings of a file that ends each with a NUL, as /proc/PID/environ does; none on failure. */
struct strings file_read_strings(struct arena *arena, const char *path, size_t limit);

/* Both give NULL on failure. */
const char *file_link_target(struct arena *arena, const char *path);
const char *file_real_path(struct arena *arena, const char *path);

/* The numbered entries of a folder of /proc. */
struct numbers file_list_numbers(struct arena *arena, const char *folder);

bool file_same(const char *a, const char *b);
/* With its parents. True if it is there already. */
bool file_make_folder(struct arena *arena, const char *path);
bool file_write_all(int fd, const void *bytes, size_t size);
/* Copies what waits in one pipe to an empty one, and leaves it in the first. Returns as tee does.
 */
ssize_t file_copy_pipe(int from, int to);

/* For reading, and without waiting for a FIFO's writer. */
int file_open(const char *path);
