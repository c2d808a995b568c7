/* Asks the model of the loader's search, then looks where drivers get installed or mounted. */
#include "gpu/libcuda.h"

#include <stdlib.h>
#include <string.h>

#include "base/root_file.h"
#include "base/text.h"
#include "elf/cuda_traits.h"
#include "host/write_access.h"
#include "ldso/search.h"
#include "model/known_object.h"

enum { FIRST_DRIVER_RELEASE = 100, OTHER_DRIVER_LIMIT = 8 };

static const char *const usual_folders[] = {"/usr/lib64",
                                            "/usr/lib/*-linux-gnu",
                                            "/usr/lib/*-linux-gnu/nvidia/current",
                                            "/usr/lib64/nvidia",
                                            "/usr/lib/wsl/lib",
                                            "/usr/local/nvidia/lib64",
                                            "/.singularity.d/libs",
                                            "/run/opengl-driver/lib",
                                            "/run/nvidia/driver/usr/lib*",
                                            "/cm/local/apps/cuda*/libs/current/lib64"};

static struct driver_file driver_at(struct arena *arena, const struct root *root, struct copy file,
                                    const char *entry)
{
    static const char prefix[] = "libcuda.so.";
    AUTO_BINARY(binary);
    const char *real = root_real_path(arena, root, file.path),
               *name = real ? path_base(real) : NULL;
    struct driver_file driver = {
        .file = {.path = arena_strdup(arena, file.path),
                 .source = file.source,
                 .owner = arena_strdup(arena, file.owner)},
        .flaw = file.flaw ? arena_strdup(arena, copy_flaw_words(arena, &file)) : NULL,
        .entry = arena_strdup(arena, entry)};
    driver.file.real_path = text_equal(real, file.path) ? NULL : real;
    driver.stub = binary_open(&binary, file.path, root) && cuda_traits_is_stub_driver(&binary);
    if (name && text_starts(name, prefix) &&
        strtol(name + strlen(prefix), NULL, 10) >= FIRST_DRIVER_RELEASE)
        driver.version = name + strlen(prefix);
    return driver;
}

/* A fix puts the driver's whole folder on LD_LIBRARY_PATH. */
static void check_write_access(struct arena *arena, const struct process *process,
                               struct driver_file *driver)
{
    SCRATCH_ARENA(scratch);
    struct write_access access = write_access_of(&scratch, process->root);
    const char *path = path_from(&scratch, process->directory, driver->file.path);
    const char *unsafe = write_access_to(&access, path);
    driver->unsafe = arena_strdup(
        arena, unsafe ? unsafe : write_access_within(&access, path_folder(&scratch, path), true));
}

static void add_other(struct arena *arena, const struct root *root, struct driver_search *search,
                      struct copy file, const char *entry)
{
    const char *chosen = search->chosen.file.path;
    vec_each (other, &search->others)
        if (root_same_file(root, other->file.path, file.path))
            return;
    if (search->others.count < OTHER_DRIVER_LIMIT &&
        !(chosen && root_same_file(root, chosen, file.path)))
        vec_add(arena, &search->others, driver_at(arena, root, file, entry));
}

static bool was_opened_by_path(const struct process *process)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && known_object_is(call->text, KNOWN_CUDA_DRIVER))
            return text_equal(call->text, process->cuda.libcuda);
    return false;
}

static void follow_search(struct arena *arena, const struct process *process, struct link_map *link,
                          struct driver_search *search)
{
    const struct root *root = process->root;
    const struct cuda_use *cuda = &process->cuda;
    struct dso *opener = cuda->opener ? link_at(link, cuda->opener) : NULL;
    const struct dso *loaded = cuda->libcuda ? link_at(link, cuda->libcuda) : NULL;
    struct search all = search_all(link, opener ? opener : link->program, "libcuda.so.1");
    const struct candidate *winner = search_winner(&all);
    /* A forked child, or a running process, does not show the name that the driver was asked by. */
    if (winner && (!cuda->libcuda || text_equal(winner->file.path, cuda->libcuda)) &&
        !(loaded && loaded->file.source != SOURCE_PATH) && !was_opened_by_path(process))
        search->chosen = driver_at(arena, root, winner->file, winner->entry);
    else if (loaded)
        search->chosen = driver_at(arena, root, loaded->file, loaded->entry);
    vec_each (candidate, &all.candidates)
        add_other(arena, root, search, candidate->file, candidate->entry);
}

void libcuda_find(struct arena *arena, const struct process *process, struct link_map *link,
                  struct driver_search *search)
{
    SCRATCH_ARENA(scratch);
    const struct root *root = process->root;
    if (process->cuda.libcuda)
        search->chosen = driver_at(arena, root, (struct copy){.path = process->cuda.libcuda}, NULL);
    if ((search->done = link != NULL))
        follow_search(arena, process, link, search);
    for (size_t i = 0; i < COUNT_OF(usual_folders); i++) {
        struct strings found =
            root_glob(&scratch, root, path_from(&scratch, usual_folders[i], "libcuda.so.1"));
        vec_each (path, &found)
            add_other(arena, root, search, (struct copy){.path = *path}, NULL);
    }
    vec_each (other, &search->others)
        check_write_access(arena, process, other);
}
