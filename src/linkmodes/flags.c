/* nvcc is often a wrapper, and toolkits are laid out in many ways, so the compilers are asked. */
#include "linkmodes/flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "linkmodes/command.h"
#include "linkmodes/words.h"

enum { MAJOR_LIMIT = 100 };

static const char *query(const struct toolchain *toolchain, const struct build_dir *build_dir,
                         const char *name, const char *question)
{
    const struct setting *tool = toolchain_get(toolchain, name);
    return tool->missing ? "" : command_query(build_dir, &tool->words, question);
}

static void set_word(struct toolchain *toolchain, const char *name, const char *prefix,
                     const char *value)
{
    struct setting *setting = toolchain_set(toolchain, name);
    if (value)
        vec_add(toolchain->arena, &setting->words,
                arena_printf(toolchain->arena, "%s%s", prefix, value));
}

/* $ORIGIN finds the copy in a --link-dir, on a node where the compiler is not installed. */
static void set_run_path(struct toolchain *toolchain, const char *name, const char *folder)
{
    struct arena *arena = toolchain->arena;
    struct setting *setting = toolchain_set(toolchain, name);
    if (!folder)
        return;
    vec_add(arena, &toolchain->runtime_folders, folder);
    setting->words = words_split(arena, "-Xlinker -rpath -Xlinker");
    vec_add(arena, &setting->words, arena_printf(arena, "%s:$ORIGIN", folder));
}

static struct strings library_folders(struct arena *arena, const char *flags)
{
    struct strings folders = {0}, words = words_split(arena, flags);
    vec_each (word, &words)
        if (text_starts(*word, "-L"))
            vec_add(arena, &folders, *word + strlen("-L"));
    return folders;
}

static struct strings toolkit_folders(struct toolchain *toolchain,
                                      const struct build_dir *build_dir)
{
    static const char key[] = " LIBRARIES=";
    struct arena *arena = toolchain->arena;
    const char *line = strstr(query(toolchain, build_dir, "NVCC", "-dryrun -c none.cu"), key);
    struct strings folders =
        library_folders(arena, line ? text_split(arena, line + strlen(key), "\n").at[0] : "");
    const char *nvcc = toolchain_compiler_word(&toolchain_get(toolchain, "NVCC")->words);
    const char *homes[] = {nvcc ? path_folder(arena, path_folder(arena, nvcc)) : NULL,
                           getenv("CUDA_HOME")};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (homes[i] && *homes[i]) {
            vec_add(arena, &folders, path_from(arena, homes[i], "lib64"));
            vec_add(arena, &folders, path_from(arena, homes[i], "lib"));
        }
    return folders;
}

static const char *folder_of(struct arena *arena, const struct strings *folders, const char *file)
{
    vec_each (folder, folders) {
        const char *path = path_from(arena, *folder, file);
        if (access(path, R_OK) == 0)
            return file_real_path(arena, path_folder(arena, path));
    }
    return NULL;
}

/* A toolkit from Python wheels has no libcudart.so, only the file with the version in its name. */
static const char *shared_runtime(struct arena *arena, const char *folder)
{
    if (!folder || access(path_from(arena, folder, "libcudart.so"), R_OK) == 0)
        return "cudart";
    for (int major = MAJOR_LIMIT; major > 0; major--)
        if (access(arena_printf(arena, "%s/libcudart.so.%d", folder, major), R_OK) == 0)
            return arena_printf(arena, ":libcudart.so.%d", major);
    return "cudart";
}

static void detect_toolkit(struct toolchain *toolchain, const struct build_dir *build_dir)
{
    struct arena *arena = toolchain->arena;
    struct strings folders = toolkit_folders(toolchain, build_dir);
    const char *runtime = folder_of(arena, &folders, "libcudart_static.a");
    runtime = runtime ? runtime : folder_of(arena, &folders, "libcudart.so");
    set_word(toolchain, "CUDA_LIB", "-L", runtime);
    set_word(toolchain, "CUDA_STUBS", "-L", folder_of(arena, &folders, "stubs/libcuda.so"));
    set_word(toolchain, "CUDA_SHARED", "-l", shared_runtime(arena, runtime));
    set_run_path(toolchain, "CUDA_RPATH", runtime);
}

/* The oldest architecture of each generation, in order: its cubin runs on the whole generation. */
static struct strings generations_in(struct arena *arena, const char *text)
{
    long oldest[MAJOR_LIMIT] = {0};
    struct strings numbers = {0};
    while ((text = strstr(text, "sm_"))) {
        long number = strtol(text += strlen("sm_"), NULL, 10), major = number / 10;
        if (major > 0 && major < MAJOR_LIMIT && (!oldest[major] || number < oldest[major]))
            oldest[major] = number;
    }
    for (int major = 0; major < MAJOR_LIMIT; major++)
        if (oldest[major])
            vec_add(arena, &numbers, arena_printf(arena, "%ld", oldest[major]));
    return numbers;
}

/* The GPU is not known on a login node, so there is a cubin for each. One PTX feeds them all,
 * which takes a fraction of the time of -arch=all-major. */
static void detect_architectures(struct toolchain *toolchain, const struct build_dir *build_dir)
{
    struct arena *arena = toolchain->arena;
    struct strings all =
        generations_in(arena, query(toolchain, build_dir, "NVCC", "--list-gpu-code"));
    if (!all.count)
        all = generations_in(arena, query(toolchain, build_dir, "NVCC", "--help"));
    const char *oldest = all.count ? all.at[0] : NULL;
    const char *cubins = oldest ? strings_join(arena, &all, ",sm_") : NULL;
    set_word(toolchain, "GPU_PTX", "-arch=compute_", oldest);
    set_word(toolchain, "GPU_CUBINS", "-code=sm_", cubins);
    set_word(toolchain, "GPU_BOTH", "-code=sm_",
             oldest ? arena_printf(arena, "%s,compute_%s", cubins, oldest) : NULL);
}

/* nvcc refuses host compilers that it does not know, icpx among them, and then uses its own. */
static void detect_host_compiler(struct toolchain *toolchain)
{
    const char *chosen = getenv("CXX");
    const char *compiler = toolchain_compiler_word(&toolchain_get(toolchain, "CXX")->words);
    bool own = strstr(strings_join(toolchain->arena, &toolchain_get(toolchain, "NVCC")->words, " "),
                      " -ccbin");
    set_word(toolchain, "HOST", "-ccbin=", chosen && *chosen && !own ? compiler : NULL);
    struct setting *setting = &toolchain->settings.at[toolchain->settings.count - 1];
    setting->has_fallback = setting->words.count;
}

static void set_spellings(struct toolchain *toolchain, const char *name, const char *flag,
                          const char *old_flag)
{
    struct setting *setting = toolchain_set(toolchain, name);
    vec_add(toolchain->arena, &setting->words, flag);
    vec_add(toolchain->arena, &setting->fallback, old_flag);
    setting->has_fallback = true;
}

/* The driver prints the link command that it would run, whose -L folders hold its runtime. */
static void detect_intel(struct toolchain *toolchain, const struct build_dir *build_dir)
{
    struct arena *arena = toolchain->arena;
    struct strings folders =
        library_folders(arena, query(toolchain, build_dir, "INTEL", "-dryrun /dev/null"));
    set_run_path(toolchain, "INTEL_RPATH", folder_of(arena, &folders, "libimf.so"));
    set_spellings(toolchain, "INTEL_STATIC", "-static-intel", "-i-static");
    set_spellings(toolchain, "INTEL_SHARED", "-shared-intel", "-i-dynamic");
}

const struct setting *flags_get(struct toolchain *toolchain, const struct build_dir *build_dir,
                                const char *name)
{
    const struct setting *known = toolchain_get(toolchain, name);
    if (known)
        return known;
    if (text_starts(name, "CUDA_"))
        detect_toolkit(toolchain, build_dir);
    else if (text_starts(name, "GPU_"))
        detect_architectures(toolchain, build_dir);
    else if (text_starts(name, "INTEL_"))
        detect_intel(toolchain, build_dir);
    else
        detect_host_compiler(toolchain);
    return toolchain_get(toolchain, name);
}
