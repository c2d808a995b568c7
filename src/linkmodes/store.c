/* A row's record is a text file, MODE.built. Its commands are shown, and never run. */
#include "linkmodes/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/dynamic.h"
#include "model/known_object.h"

enum { RECORD_LIMIT = 1 << 20, FILE_LIMIT = 1 << 30 };

/* Its number changes with the programs' files and with the lines that they print. */
static const char heading[] = "cudiag link mode, format 1";

bool store_open(struct store *store, const char *path, struct error *error)
{
    file_make_folder(store->arena, path);
    int reason = errno;
    AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && (store->path = file_real_path(store->arena, path)))
        return true;
    return error_set(error, "cannot use %s for --link-dir: %s", path,
                     strerror(errno == ENOENT ? reason : errno));
}

static const char *record_name(struct arena *arena, const struct recipe *recipe)
{
    return arena_printf(arena, "%s.built", recipe->mode);
}

static bool has_files(const struct store *store, const struct recipe *recipe)
{
    struct strings files = recipe_files(store->arena, recipe);
    vec_each (file, &files)
        if (access(path_from(store->arena, store->path, *file), F_OK))
            return false;
    return true;
}

bool store_load(const struct store *store, const struct recipe *recipe, struct link_mode *row)
{
    struct arena *arena = store->arena;
    const char *text = file_read(arena, path_from(arena, store->path, record_name(arena, recipe)),
                                 RECORD_LIMIT, NULL);
    struct strings lines = text_split(arena, text ? text : "", "\n"), commands = {0};
    const char *failure = strings_value(&lines, "failure");
    vec_each (line, &lines)
        if (text_starts(*line, "command="))
            vec_add(arena, &commands, *line + strlen("command="));
    if (!commands.count || !text_equal(lines.at[0], heading) ||
        (!failure && !has_files(store, recipe)))
        return false;
    *row = (struct link_mode){.mode = row->mode,
                              .status = failure ? LINK_FAILED : LINK_SKIPPED,
                              .reason = failure,
                              .commands = commands,
                              .command = failure ? commands.at[commands.count - 1]
                                                 : strings_join(arena, &commands, " && "),
                              .marks = {failure ? LINK_STOPPED : LINK_PASSED},
                              .kept = true};
    return true;
}

/* By renaming, since jobs on other nodes may be running the folder's programs. */
static bool write_file(const struct store *store, const char *name, const void *bytes, size_t size,
                       mode_t mode, struct error *error)
{
    const char *path = path_from(store->arena, store->path, name);
    char *temporary = arena_printf(store->arena, "%s.XXXXXX", path);
    mode_t mask = umask(0);
    umask(mask);
    int fd = mkostemp(temporary, O_CLOEXEC);
    bool done = fd >= 0 && file_write_all(fd, bytes, size) && fchmod(fd, mode & ~mask) == 0;
    if (fd >= 0 && close(fd) == 0 && done && rename(temporary, path) == 0)
        return true;
    error_set(error, "cannot write %s: %m", path);
    if (fd >= 0)
        unlink(temporary);
    return false;
}

static bool copy(const struct store *store, const char *path, struct error *error)
{
    SCRATCH_ARENA(scratch);
    struct stat status;
    size_t size;
    const char *bytes = stat(path, &status) ? NULL : file_read(&scratch, path, FILE_LIMIT, &size);
    if (!bytes)
        return error_set(error, "cannot read %s: %m", path);
    return write_file(store, path_base(path), bytes, size, status.st_mode & S_IXUSR ? 0777 : 0666,
                      error);
}

static bool copy_runtimes(const struct store *store, const char *program,
                          const struct strings *folders, struct error *error)
{
    AUTO_BINARY(binary);
    struct dynamic dynamic;
    if (!binary_open(&binary, program, NULL) || !dynamic_open(&dynamic, &binary))
        return true;
    struct strings needed = dynamic_strings(store->arena, &dynamic, DT_NEEDED);
    vec_each (name, &needed)
        vec_each (folder, folders) {
            const char *path = path_from(store->arena, *folder, *name);
            bool wanted = known_object_is(*name, KNOWN_CUDA_RUNTIME | KNOWN_INTEL_RUNTIME);
            if (wanted && access(path, R_OK) == 0 && !copy(store, path, error))
                return false;
        }
    return true;
}

static const char *record_text(struct arena *arena, const struct link_mode *row)
{
    const char *text = arena_printf(arena, "%s\ncommand=%s\n", heading,
                                    strings_join(arena, &row->commands, "\ncommand="));
    if (row->status != LINK_FAILED)
        return text;
    return arena_printf(arena, "%sfailure=%s\n", text, text_printable(arena, row->reason));
}

bool store_save(const struct store *store, const struct recipe *recipe, const struct link_mode *row,
                const char *built_in, const struct strings *runtime_folders, struct error *error)
{
    struct arena *arena = store->arena;
    bool built = link_mode_passed(row, LINK_COLUMN_BUILT);
    struct strings files = built ? recipe_files(arena, recipe) : (struct strings){0};
    if (!built && row->status != LINK_FAILED)
        return true;
    vec_each (file, &files) {
        const char *path = path_from(arena, built_in, *file);
        if (!copy(store, path, error) || !copy_runtimes(store, path, runtime_folders, error))
            return false;
    }
    const char *text = record_text(arena, row);
    return write_file(store, record_name(arena, recipe), text, strlen(text), 0666, error);
}
