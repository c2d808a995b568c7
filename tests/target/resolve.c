/* Prints what each path leads to: its real path, its content, and its target if it is a link.
 *
 *   resolve root FOLDER PREFIX PATH...     by base/root.h
 *   resolve chroot FOLDER PREFIX PATH...   by the kernel */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/root.h"
#include "base/text.h"

static const char *or_error(const char *text)
{
    return text ? text : strerror(errno);
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    if (argc < 4)
        return 2;
    struct root folder = {.folder = argv[2], .prefix = *argv[3] ? argv[3] : NULL};
    const struct root *root = text_equal(argv[1], "root") ? &folder : NULL;
    if (!root && (chroot(argv[2]) || chdir("/")))
        return 1;
    for (char **path = argv + 4; *path; path++) {
        const char *real = root_real_path(&arena, root, *path);
        printf("%s|", real ? real : "-");
        printf("%s|", or_error(file_read(&arena, root_path(&arena, root, *path), 100, NULL)));
        puts(or_error(file_link_target(&arena, root_link_path(&arena, root, *path))));
    }
    return 0;
}
