/* Every object is position-independent, so that one compilation serves programs and libraries. */
#include "linkmodes/recipes.h"

#include <ctype.h>

#include "base/text.h"

#define C_FLAGS "-std=gnu99 -O2 "
#define LIBRARY "libenergy_grid.so"
#define RUNTIME " runtime.o runtime-problem.o @CUDA_LIB "
#define STATIC_CUDART RUNTIME "-lcudart_static -ldl -lrt -lpthread -lm"
#define DRIVER " %link/driver_api.c driver.o device.o job.o problem.o timer.o "

static const struct {
    const char *file, *command;
} commands[] = {
    {"runtime.o", "@NVCC @HOST @GPU_PTX @GPU_BOTH -O2 -Xcompiler -fPIC -c %link/runtime.cu"},
    {"runtime-problem.o", "@NVCC @HOST -O2 -Xcompiler -fPIC,-std=gnu99 -c %problem.c"},
    {"main.o", "@CXX -O2 -fPIC -c %link/main.cpp"},
    {"main-intel.o", "@INTEL -O2 -fPIC -c %link/main.cpp"},
    {"driver.o", "@CC " C_FLAGS "-c %driver.c"},
    {"device.o", "@CC " C_FLAGS "-c %device.c"},
    {"job.o", "@CC " C_FLAGS "-c %job.c"},
    {"problem.o", "@CC " C_FLAGS "-c %problem.c"},
    {"timer.o", "@CC " C_FLAGS "-c %timer.c"},
    {"abi-callee.o", "@GCC " C_FLAGS "-fPIC -c %link/abi_callee.c"},

    {"driver-api",
     "@CC " C_FLAGS "-DLINKED_DRIVER %energy_grid_ptx.c" DRIVER "@CUDA_STUBS -lcuda -ldl -lm"},
    {"cudart-shared", "@CXX main.o" RUNTIME "@CUDA_SHARED @CUDA_RPATH -lm"},
    {"cudart-static", "@CXX main.o" STATIC_CUDART},
    {"static-libstdc++", "@CXX -static-libstdc++ -static-libgcc main.o" STATIC_CUDART},
    {LIBRARY, "@CXX -shared -Wl,-soname," LIBRARY STATIC_CUDART},
    {"shared-library", "@CXX main.o " LIBRARY " -Wl,-rpath,$ORIGIN -lm"},
    {"shared-library-dlopen", "@CXX -O2 %link/opener.cpp -ldl"},
    {"shared-as-program", "@CXX -shared main.o" STATIC_CUDART},
    {"static-intel", "@INTEL @INTEL_STATIC main-intel.o" STATIC_CUDART},
    {"shared-intel", "@INTEL @INTEL_SHARED @INTEL_RPATH main-intel.o" STATIC_CUDART},
    {"fully-static", "@CXX -static main.o" STATIC_CUDART},
    {"abi", "@CC " C_FLAGS "%link/abi_caller.c abi-callee.o"},

    {"optimisation", "@CC " C_FLAGS DRIVER "-ldl -lm"},
    /* nvcc's -O is for host code: -G is what turns device optimisation off. */
    {"kernel-O0.ptx", "@NVCC @HOST @GPU_PTX -G -ptx %energy_grid.cu"},
    {"kernel-O3.ptx", "@NVCC @HOST @GPU_PTX -O3 -ptx %energy_grid.cu"},
    {"kernel-O0.fatbin", "@NVCC @HOST @GPU_PTX @GPU_CUBINS -G -Xptxas -O0 -fatbin kernel-O0.ptx"},
    {"kernel-O3.fatbin", "@NVCC @HOST @GPU_PTX @GPU_CUBINS -Xptxas -O3 -fatbin kernel-O3.ptx"},
};

#define ONE_PROGRAM(name) .mode = (name), .runs = {{.program = (name)}}

static const struct recipe recipes[] = {
    {ONE_PROGRAM("driver-api")},
    {ONE_PROGRAM("cudart-shared")},
    {ONE_PROGRAM("cudart-static")},
    {ONE_PROGRAM("static-libstdc++")},
    {"shared-library", .runs = {{"shared-library", NULL, "linked to the library"},
                                {"shared-library-dlopen", LIBRARY, "with dlopen"}}},
    {ONE_PROGRAM("shared-as-program"), .expectation = EXPECT_NOT_A_PROGRAM,
     .why = "-shared makes a library, not a program that uses shared libraries"},
    {ONE_PROGRAM("static-intel")},
    {ONE_PROGRAM("shared-intel")},
    {ONE_PROGRAM("fully-static"), .expectation = EXPECT_DRIVER_FAILURE,
     .why = "-static cannot load the driver safely: libcuda exists only as a shared library, and "
            "dlopen from a static program brings in a second C library, whose threads and "
            "thread-local storage were never set up",
     .fix =
         "link without -static; -static-libstdc++, -static-libgcc and the static cudart are safe"},
    {ONE_PROGRAM("abi"), .expectation = EXPECT_NO_GPU_WORK},
    {"optimisation", .runs = {{"optimisation", "kernel-O0.fatbin", "unoptimised cubin"},
                              {"optimisation", "kernel-O3.fatbin", "cubin at -O3"},
                              {"optimisation", "kernel-O0.ptx", "unoptimised PTX"},
                              {"optimisation", "kernel-O3.ptx", "PTX at -O3"}}},
};

const char *recipe_command(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(commands[i].file, file))
            return commands[i].command;
    return NULL;
}

struct strings recipe_files(struct arena *arena, const struct recipe *recipe)
{
    struct strings files = {0};
    for (const struct recipe_run *run = recipe->runs; run->program; run++) {
        if (!strings_contain(&files, run->program))
            vec_add(arena, &files, run->program);
        if (run->argument)
            vec_add(arena, &files, run->argument);
    }
    return files;
}

/* A mode may be written as its flag, in the old spelling too. */
static const char *proper_name(struct arena *arena, const char *written)
{
    static const char *const others[][2] = {{"i-static", "static-intel"},
                                            {"i-dynamic", "shared-intel"},
                                            {"optimization", "optimisation"}};
    char *name = arena_strdup(arena, written + (*written == '-'));
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_equal(name, others[i][0]))
            return others[i][1];
    return name;
}

bool recipes_choose(struct arena *arena, const char *list, struct recipes *chosen,
                    struct error *error)
{
    struct strings known = {0}, names = {0}, words = text_split(arena, list, ", \t\r\n");
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        vec_add(arena, &known, recipes[i].mode);
    vec_each (word, &words)
        if (**word)
            vec_add(arena, &names, proper_name(arena, *word));
    if (list && !names.count)
        vec_add(arena, &names, list);
    vec_each (name, &names)
        if (!strings_contain(&known, *name))
            return error_set(error, "no link mode is called '%s'; there are %s",
                             text_shorten(arena, *name, 80), strings_join(arena, &known, ", "));
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        if (!list || strings_contain(&names, recipes[i].mode))
            vec_add(arena, chosen, &recipes[i]);
    return true;
}
