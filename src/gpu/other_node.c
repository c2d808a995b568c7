/* The rules judge a prediction by the probe and the node, so those are simply exchanged. */
#include "gpu/other_node.h"

#include "model/cuda_setting.h"
#include "model/known_object.h"

/* A run without a probe may still have met the GPU itself. */
static struct gpu_setting setting_of(const struct evidence *node)
{
    struct gpu_setting setting = cuda_setting(NULL, &node->probe);
    vec_each (process, &node->processes) {
        setting.capability = setting.capability ? setting.capability : process->cuda.capability;
        if (!setting.driver_version)
            setting.driver_version = process->cuda.driver_version;
    }
    return setting;
}

/* The model stops at the first obstacle, so what lies behind this one stays unknown. */
static void ignore_missing_driver(struct arena *arena, struct process *process)
{
    struct obstacles *obstacles = &process->loading.obstacles;
    const struct obstacle *first = obstacles->count ? obstacles->at : NULL;
    if (!first || first->kind != OBSTACLE_LIBRARY ||
        !known_object_is(first->name, KNOWN_CUDA_DRIVER | KNOWN_CUDA_DRIVER_PART))
        return;
    vec_add(arena, &process->unseen,
            arena_printf(arena, "later libraries, versions and symbols: there is no %s here",
                         first->name));
    obstacles->count = 0;
}

/* The program's files and environment travel with it; this machine's own folders do not. */
static bool wins_there_too(const struct driver_file *driver)
{
    return driver->stub && driver->file.source < SOURCE_CACHE;
}

static void exchange_driver(struct arena *arena, const struct probe *probe, struct cuda_use *cuda)
{
    if (!wins_there_too(&cuda->search.chosen)) {
        cuda->search = (struct driver_search){0};
        cuda->libcuda = NULL;
        return;
    }
    cuda->search.others.count = 0;
    if (probe->status == PROBE_OK && probe->libcuda)
        vec_add(arena, &cuda->search.others,
                {.file.path = probe->libcuda, .version = probe->driver_version});
}

void gpu_use_other_node(struct arena *arena, const struct evidence *node, struct evidence *evidence)
{
    struct process *process = evidence->processes.at;
    struct cuda_use *cuda = &process->cuda;
    struct gpu_setting setting = setting_of(node);
    evidence->probe = node->probe;
    evidence->gpu_node = node->gpu_node;
    cuda->capability = setting.capability;
    cuda->driver_version = setting.driver_version;
    exchange_driver(arena, &node->probe, cuda);
    if (node->probe.fault.cause != PROBE_NO_DRIVER)
        ignore_missing_driver(arena, process);
    if (!node->probe.attempted && !setting.capability)
        vec_add(arena, &evidence->unseen,
                arena_printf(arena,
                             "the GPU of %s: save its report with cudiag --probe --json=FILE",
                             node->host.name));
}
