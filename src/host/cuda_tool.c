/* Both tools preload libraries from their own folder, and are known by those that follow forks. */
#include "host/cuda_tool.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"

#define CONFIGURATION "NVIDIA-PROCESS-TRACKING-CONFIGURATION"

static struct strings preloads(struct arena *arena, const struct strings *environment)
{
    return text_split(arena, strings_last_value(environment, "LD_PRELOAD"), ": ");
}

/* NULL without a tool. */
static const char *tool_folder(struct arena *arena, const struct strings *environment)
{
    struct strings libraries = preloads(arena, environment);
    vec_each (library, &libraries)
        if (known_object_is(*library, KNOWN_FORK_FOLLOWER))
            return path_folder(arena, *library);
    return NULL;
}

bool cuda_tool_is_preloaded(const struct strings *environment)
{
    SCRATCH_ARENA(scratch);
    return tool_folder(&scratch, environment);
}

bool cuda_tool_ignores_children(const struct strings *environment)
{
    const char *configuration = strings_value(environment, CONFIGURATION);
    return configuration && strstr(configuration, "is-tracking-root-only: true");
}

struct strings cuda_tool_removed(struct arena *arena, const struct strings *environment)
{
    static const char *const loading[] = {"LD_PRELOAD=", "CUDA_INJECTION64_PATH=", NULL};
    const char *folder = tool_folder(arena, environment);
    if (!folder)
        return *environment;
    struct strings libraries = preloads(arena, environment), others = {0}, variables = {0};
    vec_each (library, &libraries)
        if (**library && !text_equal(path_folder(arena, *library), folder))
            vec_add(arena, &others, *library);
    vec_each (variable, environment)
        if (!text_starts_any(*variable, loading))
            vec_add(arena, &variables, *variable);
    if (others.count)
        vec_add(arena, &variables,
                arena_printf(arena, "LD_PRELOAD=%s", strings_join(arena, &others, ":")));
    return variables;
}
