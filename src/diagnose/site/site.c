/* The file, or the folder that would hold it, may be on a dead mount. So a worker looks for it. */
#include "diagnose/site/site.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/worker.h"
#include "diagnose/site/parse.h"
#include "host/locate.h"

#define UNDER_PREFIX "etc/cudiag/site.json"

enum { SIZE_LIMIT = 256 << 10, STALL_MS = 2000 };

struct look_up {
    struct strings paths; /* the first that exists is the file */
    bool is_named;        /* by CUDIAG_SITE, and so must exist */
    struct site_file file;
};

static struct look_up places_to_look(struct arena *arena)
{
    const char *named = getenv("CUDIAG_SITE");
    struct look_up look_up = {.is_named = named && *named};
    const char *prefix = look_up.is_named ? NULL : locate_prefix(arena);
    if (look_up.is_named && !text_equal(named, "/dev/null"))
        vec_add(arena, &look_up.paths, named);
    if (prefix)
        vec_add(arena, &look_up.paths, path_from(arena, prefix, UNDER_PREFIX));
    /* What a distribution installs under /usr has its settings in /etc. */
    if (text_equal(prefix, "/usr"))
        vec_add(arena, &look_up.paths, "/" UNDER_PREFIX);
    return look_up;
}

const char *site_explain_absence(struct arena *arena)
{
    const struct look_up look_up = places_to_look(arena);
    if (look_up.is_named)
        return "CUDIAG_SITE=/dev/null turns the advice off.";
    if (!look_up.paths.count)
        return "Only CUDIAG_SITE can name one, as this cudiag is not installed as "
               "PREFIX/bin/cudiag.";
    return arena_printf(arena, "CUDIAG_SITE names one, or else it is %s.",
                        *vec_last(&look_up.paths));
}

/* A FIFO or a device is not even opened. */
static void read_file(struct arena *arena, struct site_file *file)
{
    struct stat status;
    size_t size = 0;
    const char *path = file->site.file, *text, *problem;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        problem = "it is not a regular file";
    else if (!(text = file_read(arena, path, SIZE_LIMIT + 1, &size)))
        problem = arena_printf(arena, "it cannot be read: %m");
    else if (size > SIZE_LIMIT)
        problem = arena_printf(arena, "it is larger than the limit of %d KiB", SIZE_LIMIT >> 10);
    else
        return site_parse(arena, text, size, file);
    vec_add(arena, &file->site.problems, problem);
}

static void load(struct arena *arena, void *state)
{
    struct look_up *look_up = state;
    struct stat status;
    vec_each (path, &look_up->paths)
        if (look_up->is_named || lstat(*path, &status) == 0 ||
            (errno != ENOENT && errno != ENOTDIR)) {
            look_up->file.site.file = *path;
            return read_file(arena, &look_up->file);
        }
}

struct site_file site_load(struct arena *arena)
{
    static const struct worker_part whole = {"the site's advice", .stall_ms = STALL_MS};
    struct look_up look_up = places_to_look(arena);
    if (!look_up.paths.count)
        return look_up.file;
    const char *last = *vec_last(&look_up.paths);
    /* A worker copies its arena, and a report's may be large. */
    struct arena own = {0};
    struct worker worker = {.step = load,
                            .arena = &own,
                            .state = &look_up,
                            .state_size = sizeof look_up,
                            .whole = &whole};
    if (!worker_run(&worker)) {
        look_up.file.site.file = last;
        vec_add(&own, &look_up.file.site.problems,
                arena_printf(&own, "it cannot be read: %s", worker.trouble));
    }
    arena_adopt(arena, &own);
    return look_up.file;
}
