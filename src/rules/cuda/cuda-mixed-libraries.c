/* The parts of one CUDA library, taken from two installations. */
#include <string.h>

#include "base/text.h"
#include "model/rule.h"

enum { PATH_LIMIT = 300 };

/* NVIDIA's wheels put each library in a folder of its own, under one called nvidia. */
static const char *installation_of(struct arena *arena, const struct cuda_library *library)
{
    const char *path = library->real_path ? library->real_path : library->path;
    const char *wheels = strstr(path, "-packages/nvidia/");
    return wheels ? arena_strndup(arena, path, wheels - path) : path_folder(arena, path);
}

static void tell_member(const struct inquiry *inquiry, struct finding *finding, const char *path)
{
    const struct object *object = process_object(inquiry->process, path);
    const char *found_by = object ? object->found_by : NULL;
    finding_evidence(inquiry->arena, finding, "%s%s%s",
                     text_shorten(inquiry->arena, path, PATH_LIMIT),
                     found_by ? ", found through " : "", found_by ? found_by : "");
}

static void tell(const struct inquiry *inquiry, struct finding *finding,
                 const struct cuda_library *first, const struct cuda_library *second)
{
    struct arena *arena = inquiry->arena;
    const char *family = cuda_family_of(first->path);
    finding->subject = second->path;
    finding_summary(arena, finding, "%s comes from two installations",
                    text_equal(family, "nvJitLink") ? "nvJitLink, with the cuSPARSE that needs it,"
                                                    : family);
    tell_member(inquiry, finding, first->path);
    tell_member(inquiry, finding, second->path);
    finding_evidence(arena, finding,
                     "Such parts are released together. Unless they are of one version, expect "
                     "undefined symbols or errors at their first use.");
    finding_fix(arena, finding,
                "keep one installation: unload the CUDA module or take its folder off "
                "LD_LIBRARY_PATH if the program brings its own libraries");
}

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    const struct cuda_use *cuda = &inquiry->process->cuda;
    vec_each (second, &cuda->libraries)
        for (const struct cuda_library *first = cuda->libraries.at; first < second; first++)
            if (text_equal(cuda_family_of(first->path), cuda_family_of(second->path)) &&
                !text_equal(installation_of(inquiry->arena, first),
                            installation_of(inquiry->arena, second))) {
                tell(inquiry, finding, first, second);
                return true;
            }
    return false;
}

const struct rule rule_cuda_mixed_libraries = {
    .id = "cuda-mixed-libraries",
    .rank = RANK_CUDA,
    .summary = "one CUDA library comes from two installations",
    .explanation =
        "cuDNN and cuBLAS are each several files, cuSPARSE needs the nvJitLink of its own release, "
        "and a process should have one NCCL. The loader looks for each file by itself, so a CUDA "
        "module on LD_LIBRARY_PATH can supply some and a Python package the rest.\n"
        "That works only while the versions agree, so it is a warning.",
    .warn = warn,
};
