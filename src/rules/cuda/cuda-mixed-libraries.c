/* The parts of one CUDA library, taken from two installations. */
#include <string.h>

#include "base/text.h"
#include "model/known_object.h"
#include "rules/writers.h"

/* NVIDIA's wheels put each library in a folder of its own, under one called nvidia. */
static const char *installation_of(struct arena *arena, const struct cuda_library *library)
{
    const char *path = library->real_path ? library->real_path : library->path;
    const char *wheels = strstr(path, "-packages/nvidia/");
    return wheels ? arena_strndup(arena, path, wheels - path) : path_folder(arena, path);
}

static void describe_member(struct context *it, const char *path)
{
    const struct object *object = process_object(it->process, path);
    const char *found_by = object ? object->found_by : NULL;
    add_evidence(it, "%s%s%s", brief(it, path), found_by ? ", found through " : "",
                 found_by ? found_by : "");
}

static void describe(struct context *it, const struct cuda_library *first,
                     const struct cuda_library *second)
{
    const char *family = known_object(first->path)->cuda_family;
    it->finding.subject = second->path;
    add_fact(it, "other_path", first->path);
    set_summary(it, "%s comes from two installations",
                text_equal(family, "nvJitLink") ? "nvJitLink, with the cuSPARSE that needs it,"
                                                : family);
    describe_member(it, first->path);
    describe_member(it, second->path);
    add_evidence(it, "Such parts are released together. Unless they are of one version, expect "
                     "undefined symbols or errors at their first use.");
    add_fix(it, "keep one installation: unload the CUDA module or take its folder off "
                "LD_LIBRARY_PATH if the program brings its own libraries");
}

static bool check(struct context *it)
{
    const struct cuda_use *cuda = &it->process->cuda;
    vec_each (second, &cuda->libraries)
        for (const struct cuda_library *first = cuda->libraries.at; first < second; first++)
            if (text_equal(known_object(first->path)->cuda_family,
                           known_object(second->path)->cuda_family) &&
                !text_equal(installation_of(it->arena, first),
                            installation_of(it->arena, second))) {
                describe(it, first, second);
                return true;
            }
    return false;
}

const struct rule rule_cuda_mixed_libraries = {
    .id = "cuda-mixed-libraries",
    .check = check,
    .questions = ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_USER,
    .facts = "other_path",
    .summary = "one CUDA library comes from two installations",
    .explanation =
        "cuDNN and cuBLAS are each several files, cuSPARSE needs the nvJitLink of its own release, "
        "and a process should have one NCCL. The loader looks for each file by itself, so a CUDA "
        "module on LD_LIBRARY_PATH can supply some and a Python package the rest.\n"
        "That works only while the versions agree, so it is a warning.",
};
