/* under-root ROOT PROGRAM: prints the report that --no-run would give if ROOT were "/". */
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/image.h"
#include "gpu/libcuda.h"
#include "gpu/objects.h"
#include "load/load.h"
#include "report/json/json.h"
#include "rules/judge.h"

static void predict_load(struct arena *arena, struct process *process)
{
    AUTO_BINARY(binary);
    struct load load;
    load_resolve(arena, process);
    if (binary_open(&binary, process->path, process->root))
        image_describe(arena, &binary, &process->image, NULL);
    load_predict(&load, arena, process, true);
    vec_each (obstacle, &process->loading.obstacles)
        load_complete(&load, obstacle);
    load_finish(&load);
}

static void examine_cuda(struct arena *arena, struct process *process)
{
    AUTO_LOAD_REPLAY(replay, arena, process);
    struct strings paths = load_object_paths(arena, process);
    gpu_objects_classify(process, &paths);
    if (!process->cuda.used || !load_replay_prepare(&replay))
        return;
    libcuda_find(arena, process, load_replay_all(&replay, NULL), &process->cuda.search);
    gpu_objects_find_runtime(arena, process, &paths);
    gpu_objects_read_code(arena, process, &paths);
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    if (argc != 3)
        return 2;
    struct process process = {.root = &(struct root){.folder = argv[1]},
                              .path = argv[2],
                              .directory = "/",
                              .private_environment = strings_of(&arena, environ),
                              .limits = {-1, -1, -1},
                              .outcome.exit_code = -1};
    predict_load(&arena, &process);
    examine_cuda(&arena, &process);
    struct report report = {
        .evidence = {.mode = MODE_NO_RUN, .program = argv[2], .outcome = process.outcome}};
    vec_add(&arena, &report.evidence.processes, process);
    rules_judge(&arena, &report);
    fputs(json_report_text(&arena, &report), stdout);
    return 0;
}
