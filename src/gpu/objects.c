/* Joins the model of the loader's search to the readers of ELF files. */
#include "gpu/objects.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/cuda_traits.h"
#include "elf/fatbin.h"
#include "gpu/node.h"
#include "ldso/search.h"
#include "load/load_replay.h"

enum { FIRST_DRIVER_RELEASE = 100, OTHER_DRIVER_LIMIT = 8 };

/* The objects that were seen; else those that the loader would have mapped. */
static struct strings files_of(struct arena *arena, const struct process *process)
{
    struct strings paths = {0};
    vec_each (object, &process->objects)
        vec_add(arena, &paths, object->path);
    AUTO_LOAD_REPLAY(replay, arena, process);
    if (!paths.count && load_replay_prepare(&replay)) {
        const struct link_map *link = load_replay_all(&replay, NULL);
        vec_each (dso, &link->dsos)
            if ((*dso)->library)
                vec_add(arena, &paths, (*dso)->file.path);
    }
    if (!paths.count)
        vec_add(arena, &paths, process->path);
    return paths;
}

static bool opens_shadow_gap(const char *options)
{
    return options &&
           (strstr(options, "protect_shadow_gap=0") || strstr(options, "protect_shadow_gap=f") ||
            strstr(options, "protect_shadow_gap=no"));
}

void gpu_objects_classify(struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct cuda_use *cuda = &process->cuda;
    struct strings paths = files_of(&scratch, process);
    bool sanitized = false, open = false;
    vec_each (path, &paths) {
        AUTO_BINARY(binary);
        GElf_Shdr header;
        if (!binary_open(&binary, *path, NULL))
            continue;
        cuda->used |= traits_needs_cuda(&binary) || binary_section(&binary, ".nv_fatbin", &header);
        sanitized |= text_starts(path_base(*path), "libasan");
        if (path != paths.at)
            continue;
        cuda->used |= traits_runtime_version(&binary) != 0;
        sanitized |= traits_has_address_sanitizer(&binary);
        open = sanitized && traits_holds_text(&binary, "protect_shadow_gap=0");
    }
    cuda->address_sanitizer = cuda->used && sanitized;
    cuda->shadow_gap_open =
        cuda->address_sanitizer &&
        (open || opens_shadow_gap(strings_value(&process->environment, "ASAN_OPTIONS")));
}

static struct driver_file driver_at(struct arena *arena, struct copy file, const char *entry)
{
    static const char prefix[] = "libcuda.so.";
    AUTO_BINARY(binary);
    const char *real = file_real_path(arena, file.path), *name = real ? path_base(real) : NULL;
    struct driver_file driver = {
        .file = {.path = arena_strdup(arena, file.path),
                 .source = file.source,
                 .owner = arena_strdup(arena, file.owner)},
        .flaw = file.flaw ? arena_strdup(arena, copy_flaw_words(arena, &file)) : NULL,
        .entry = arena_strdup(arena, entry)};
    driver.file.real_path = text_equal(real, file.path) ? NULL : real;
    driver.stub = binary_open(&binary, file.path, NULL) && traits_is_stub_driver(&binary);
    if (name && text_starts(name, prefix) &&
        strtol(name + strlen(prefix), NULL, 10) >= FIRST_DRIVER_RELEASE)
        driver.version = name + strlen(prefix);
    return driver;
}

static void add_other(struct arena *arena, struct driver_search *search, struct copy file,
                      const char *entry)
{
    const char *chosen = search->chosen.file.path;
    vec_each (other, &search->others)
        if (file_same(other->file.path, file.path))
            return;
    if (search->others.count < OTHER_DRIVER_LIMIT && !(chosen && file_same(chosen, file.path)))
        vec_add(arena, &search->others, driver_at(arena, file, entry));
}

static bool was_opened_by_path(const struct process *process)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && cuda_is_driver(call->text))
            return text_equal(call->text, process->cuda.libcuda);
    return false;
}

static void follow_search(struct arena *arena, const struct process *process, struct link_map *link,
                          struct driver_search *search)
{
    const struct cuda_use *cuda = &process->cuda;
    struct dso *opener = cuda->opener ? link_at(link, cuda->opener) : NULL;
    const struct dso *loaded = cuda->libcuda ? link_at(link, cuda->libcuda) : NULL;
    struct search all = search_all(link, opener ? opener : link->program, "libcuda.so.1");
    const struct candidate *winner = search_winner(&all);
    /* A forked child, or a running process, does not show the name that the driver was asked by. */
    if (winner && (!cuda->libcuda || text_equal(winner->file.path, cuda->libcuda)) &&
        !(loaded && loaded->file.source != SOURCE_PATH) && !was_opened_by_path(process))
        search->chosen = driver_at(arena, winner->file, winner->entry);
    else if (loaded)
        search->chosen = driver_at(arena, loaded->file, loaded->entry);
    vec_each (candidate, &all.candidates)
        add_other(arena, search, candidate->file, candidate->entry);
}

void libcuda_find(struct arena *arena, const struct process *process, struct driver_search *search)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    if (process->cuda.libcuda)
        search->chosen = driver_at(arena, (struct copy){.path = process->cuda.libcuda}, NULL);
    if ((search->done = load_replay_prepare(&replay)))
        follow_search(arena, process, load_replay_all(&replay, NULL), search);
    struct strings usual = node_usual_drivers(&scratch);
    vec_each (path, &usual)
        add_other(arena, search, (struct copy){.path = *path}, NULL);
}

static bool opened_driver(const struct process *process, const char *path)
{
    vec_each (call, &process->calls)
        if (call->kind == CALL_DLOPEN && cuda_is_driver(call->text) &&
            text_equal(call->caller, path))
            return true;
    return false;
}

/* Each library may carry a runtime of its own. One that never ran is not in the way. */
static bool may_hold_runtime(const struct process *process, const struct binary *binary,
                             const char *path)
{
    GElf_Shdr header;
    if (process->audited)
        return opened_driver(process, path);
    return text_equal(path, process->path) || text_starts(path_base(path), "libcudart") ||
           binary_section(binary, ".nv_fatbin", &header);
}

void gpu_objects_find_runtime(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct strings paths = files_of(&scratch, process);
    vec_each (path, &paths) {
        AUTO_BINARY(binary);
        if (!binary_open(&binary, *path, NULL) || !may_hold_runtime(process, &binary, *path))
            continue;
        int version = traits_runtime_version(&binary);
        if (version > process->cuda.runtime_version) {
            process->cuda.runtime_version = version;
            process->cuda.runtime_object = arena_strdup(arena, *path);
        }
    }
}

void gpu_objects_read_code(struct arena *arena, struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct strings paths = files_of(&scratch, process);
    vec_each (path, &paths) {
        AUTO_BINARY(binary);
        struct device_code code = {0};
        if (!cuda_is_driver(*path) && binary_open(&binary, *path, NULL))
            fatbin_read_all(arena, &binary, &code);
        if (!code.groups.count && !code.incomplete)
            continue;
        code.object = arena_strdup(arena, *path);
        vec_add(arena, &process->cuda.code, code);
    }
}
