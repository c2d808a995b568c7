/* The files show only the oldest toolkit that can have built them. So a toolkit is called too new
 * on evidence, and the first that knows the GPU is named unless the evidence rules an older one
 * out. */
#include "rules/cuda/code/rebuild.h"

#include <sys/param.h>

#include "model/known_object.h"

/* Code that was compiled at run time need not come from the runtime's toolkit. */
static int toolkit_in_use(struct context *it)
{
    int of_code = it->cuda->code ? device_code_toolkit(it->cuda->code) : 0;
    return of_code ? of_code : it->cuda->use->runtime_version;
}

static bool is_beyond_driver(struct context *it, int toolkit)
{
    int driver = it->cuda->setting.driver_version;
    return driver && (cuda_oldest_driver_for(toolkit) > driver ||
                      it->cuda->call.result == CUDA_LOADER_TOO_OLD);
}

bool cuda_toolkit_dropped_gpu(struct context *it)
{
    int last = cuda_toolkits_for(it->cuda->setting.capability).last;
    return last && toolkit_in_use(it) > last;
}

int cuda_newest_toolkit(struct context *it)
{
    int last = cuda_toolkits_for(it->cuda->setting.capability).last;
    int driver = it->cuda->setting.driver_version;
    return last && driver ? MIN(last, driver) : MAX(last, driver);
}

const char *cuda_driver_words(struct context *it, int version)
{
    const char *release = cuda_driver_release(version);
    const char *cuda = cuda_version_words(it->arena, version);
    return release ? arena_printf(it->arena, "driver %s (CUDA %s) or later", release, cuda)
                   : arena_printf(it->arena, "a driver for CUDA %s or later", cuda);
}

static const char *toolkit_words(struct context *it, int version, const char *side)
{
    return arena_printf(it->arena, "CUDA %s%s", cuda_version_words(it->arena, version), side);
}

static const char *toolkits_from(struct context *it, int first)
{
    int newest = cuda_newest_toolkit(it);
    if (newest <= first)
        return toolkit_words(it, first, newest ? "" : " or later");
    return toolkit_words(it, first,
                         arena_printf(it->arena, " to %s", cuda_version_words(it->arena, newest)));
}

/* "CUDA 12.9 or earlier"; NULL if the toolkit in use will do. */
static const char *toolkit_to_use(struct context *it)
{
    int gpu = it->cuda->setting.capability, driver = it->cuda->setting.driver_version;
    int used = toolkit_in_use(it);
    struct toolkit_range range = cuda_toolkits_for(gpu);
    if (cuda_toolkit_dropped_gpu(it))
        add_evidence(it, "It was built with CUDA %d, and no toolkit after %s compiles for sm_%d.",
                     used / 1000, cuda_version_words(it->arena, range.last), gpu);
    if ((range.last && (!used || used > range.last)) || is_beyond_driver(it, used))
        return toolkit_words(it, cuda_newest_toolkit(it), " or earlier");
    if (used < range.first)
        return toolkits_from(it, range.first);
    /* The driver of a GPU is never older than the first toolkit for it. */
    return gpu && !range.first && used < driver ? toolkit_words(it, driver, "") : NULL;
}

static const char *build_words(struct context *it, const char *toolkit)
{
    const struct device_code *code = it->cuda->code;
    const char *name = cuda_code_words(it);
    const char *with = toolkit ? arena_printf(it->arena, "%s: ", toolkit) : "";
    int gpu = it->cuda->setting.capability;
    if (code && known_object_is(code->object, KNOWN_CUDA_LIBRARY) && gpu)
        return arena_printf(it->arena, "install a release of %s that supports sm_%d%s%s", name, gpu,
                            toolkit ? ": one for " : "", toolkit ? toolkit : "");
    if (code && !code->object && gpu)
        return arena_printf(
            it->arena,
            "have it compiled to a cubin for this GPU%s%s: -arch=sm_%d for nvcc and NVRTC",
            toolkit ? ", by " : "", toolkit ? toolkit : "", gpu);
    if (!gpu)
        return arena_printf(it->arena, "rebuild %s on this node with %snvcc -arch=native", name,
                            with);
    return arena_printf(it->arena,
                        "rebuild %s with %snvcc -gencode arch=compute_%d,code=sm_%d (CMake: "
                        "-DCMAKE_CUDA_ARCHITECTURES=%d), or install a build that has sm_%d",
                        name, with, gpu, gpu, gpu, gpu);
}

/* The option that stores code in a form which the driver does not know, or NULL. */
static const char *option_to_drop(struct context *it)
{
    int driver = it->cuda->setting.driver_version;
    if (!it->cuda->code || !driver)
        return NULL;
    vec_each (group, &it->cuda->code->groups)
        vec_each (target, &group->targets) {
            if (target->concatenated && driver < CUDA_FIRST_WITH_CONCAT)
                return "--concat";
            if (target->zstd && driver < CUDA_FIRST_WITH_ZSTD)
                return "--compress-mode";
        }
    return NULL;
}

void cuda_advise_target(struct context *it)
{
    const char *option = option_to_drop(it);
    add_fix(it, "%s%s%s", build_words(it, toolkit_to_use(it)),
            option ? "; it must be built without " : "", option ? option : "");
    if (it->cuda->code && !it->cuda->code->object && is_beyond_driver(it, toolkit_in_use(it)))
        add_fix(it, "for Triton, name that toolkit's ptxas in TRITON_PTXAS_PATH");
}
