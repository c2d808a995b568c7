/* Asks the real loader how it searched for the libraries of a program that it refused. */
#include "trace/replay.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/spawn.h"
#include "base/text.h"
#include "elf/image.h"
#include "trace/exec/auditor_file.h"
#include "trace/log/log_reader.h"

enum { DEADLINE_S = 20 };

static void take(const struct record *record, void *reader)
{
    log_reader_take(reader, record);
}

/* Anything else would ignore the request to list, and really run. */
static bool only_lists(const char *path)
{
    SCRATCH_ARENA(scratch);
    AUTO_BINARY(binary);
    struct image image;
    struct traits traits;
    if (!binary_open(&binary, path, NULL))
        return false;
    image_describe(&scratch, &binary, &image, &traits);
    return traits.uses_native_glibc && !auditor_file_is_barred_by_privilege(path);
}

static char **listing_environment(struct arena *arena, const struct process *process,
                                  const struct log *log, const char *module)
{
    struct strings variables = {0};
    /* These two would make the loader relocate, and so run IFUNC resolvers. */
    vec_each (variable, &process->private_environment)
        if (!text_starts(*variable, "LD_WARN=") && !text_starts(*variable, "LD_DEBUG"))
            vec_add(arena, &variables, *variable);
    vec_add(arena, &variables, "LD_TRACE_LOADED_OBJECTS=1");
    struct strings ours = log_variables(arena, log, &variables, NULL, module);
    strings_append(arena, &variables, &ours);
    return strings_array(arena, &variables);
}

bool trace_replay(struct arena *arena, const char *audit_module, struct process *process)
{
    SCRATCH_ARENA(scratch);
    /* Under another root, the program that we could start is not the one that it ran. */
    struct log *log = !process->root && only_lists(process->path) ? log_create(0) : NULL;
    if (!log)
        return false;
    AUTO_AUDITOR_FILE(module);
    auditor_file_open(&scratch, &module, audit_module);
    struct spawn spawn = {.argv = (char *[]){(char *)process->path, NULL},
                          .environment = listing_environment(&scratch, process, log, module.name),
                          .directory = process->directory};
    pid_t pid;
    int status;
    if (spawn_start(&spawn, &pid, NULL) &&
        !spawn_wait(pid, clock_now_ns() + DEADLINE_S * NS_PER_S, &status))
        spawn_kill(pid);
    struct process replayed = {.path = process->path};
    log_read(log, take, &(struct log_reader){.arena = arena, .process = &replayed});
    log_release(log);
    process->audit = replayed.audit;
    return replayed.audit.count > 0;
}
