/* A driver is the node's if the system's loader finds it unaided, or if it lies where container
 * runtimes and cluster managers put one. */
#include "gpu/node_driver.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "host/write_access.h"

/* CUDA_INJECTION64_PATH is one of several that name a library, so values are judged, not names. */
static bool may_name_code(const char *variable)
{
    static const char *const harmless[] = {
        "HOME=", "CUDA_VISIBLE_DEVICES=", "CUDA_MPS_PIPE_DIRECTORY=", NULL};
    const char *value = variable + strcspn(variable, "=");
    return !text_starts_any(variable, harmless) &&
           (text_starts(variable, "LD_") || strchr(value, '/') || strstr(value, ".so"));
}

struct strings node_driver_environment(struct arena *arena, const struct strings *variables)
{
    struct strings kept = {0};
    vec_each (variable, variables)
        if (!may_name_code(*variable))
            vec_add(arena, &kept, *variable);
    return kept;
}

/* A package's installer may have added its folder to ld.so.conf. */
static bool is_in_package(struct arena *arena, const struct process *process, const char *driver)
{
    static const char *const shared[] = {"/lib", "/usr/lib", "/usr/local/lib", "/usr/local/nvidia/",
                                         NULL};
    const char *program = file_real_path(arena, process->path);
    const char *prefix = path_folder(arena, program ? program : process->path);
    if (text_ends(prefix, "/bin"))
        prefix = path_folder(arena, prefix);
    return !text_equal(prefix, "/usr") && !text_equal(prefix, "/usr/local") &&
           !text_starts_any(driver, shared) &&
           text_starts(driver, arena_printf(arena, "%s/", prefix));
}

/* The node's own path to that file, or NULL. A toolkit's compat folder stands in for the driver. */
static const char *installed_path(struct arena *arena, const struct driver_search *installed,
                                  const char *path)
{
    if (installed->chosen.file.path && file_same(installed->chosen.file.path, path))
        return installed->chosen.file.path;
    vec_each (other, &installed->others)
        if (file_same(other->file.path, path))
            return other->file.path;
    const char *real = file_real_path(arena, path);
    return real && fnmatch("/usr/local/cuda*/compat/*", real, 0) == 0 ? real : NULL;
}

/* A static program has no search to follow, but its dlopen reads LD_LIBRARY_PATH all the same. */
static const char *driver_of(struct arena *arena, const struct process *process,
                             const struct driver_search *installed)
{
    const struct driver_search *search = &process->cuda.search;
    if (search->done || search->chosen.file.path)
        return search->chosen.file.path ? search->chosen.file.path : installed->chosen.file.path;
    struct strings folders =
        text_split(arena, strings_value(&process->private_environment, "LD_LIBRARY_PATH"), ":;");
    vec_each (folder, &folders) {
        const char *path = path_from(arena, **folder ? *folder : ".", "libcuda.so.1");
        if (file_real_path(arena, path))
            return path;
    }
    return installed->chosen.file.path;
}

const char *node_driver_request(struct arena *arena, const struct process *process,
                                const struct driver_search *installed,
                                struct probe_request *request)
{
    struct strings variables = node_driver_environment(arena, &process->private_environment);
    const char *wanted = driver_of(arena, process, installed);
    const char *path = wanted ? installed_path(arena, installed, wanted) : NULL;
    if (wanted && (!path || is_in_package(arena, process, path)))
        return arena_printf(arena, "%s is not the node's driver, so --no-run does not execute it",
                            wanted);
    if (path) {
        SCRATCH_ARENA(scratch);
        struct write_access access = write_access_of(&scratch, NULL);
        const char *unsafe = write_access_to_code(&access, path);
        if (unsafe)
            return arena_printf(arena, "--no-run does not execute %s, since %s", path, unsafe);
        /* The driver opens its JIT compiler by name. */
        vec_add(arena, &variables,
                arena_printf(arena, "LD_LIBRARY_PATH=%s", path_folder(arena, path)));
    }
    request->libcuda = path;
    request->environment = strings_array(arena, &variables);
    request->directory = "/";
    return NULL;
}
