/* LeakSanitizer and gperftools' heap checker both stop the threads with ptrace. This runs at every
 * exec, so the loader's search is modelled only where the auditor cannot stand in for it. */
#include "trace/exec/leak_checker.h"

#include <string.h>

#include "base/root_file.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "ldso/ldso.h"
#include "load/load_replay.h"
#include "model/known_object.h"
#include "model/wire.h"

enum { PRELOAD_FILE_LIMIT = 1 << 16 };

const char *leak_checker_reason(int detach_reason)
{
    if (detach_reason == WIRE_LEAK_SANITIZER)
        return "LeakSanitizer fails under ptrace";
    if (detach_reason == WIRE_HEAP_CHECKER)
        return "gperftools' heap checker turns itself off under ptrace";
    return NULL;
}

/* Constants survive strip, and hidden visibility. */
static bool has_constant(const struct binary *binary, const char *text)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, ".rodata", &header), NULL);
    return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
}

/* A sanitizer that is linked in starts from .preinit_array, which little else uses. */
static bool has_leak_sanitizer_inside(const struct binary *binary)
{
    GElf_Shdr header;
    return binary_section(binary, ".preinit_array", &header) &&
           has_constant(binary, "LeakSanitizer has encountered");
}

/* Only the checker reads this variable, and libtcmalloc_minimal is built without it. */
static bool has_heap_checker_inside(const struct binary *binary)
{
    return has_constant(binary, "HEAP_CHECK_RUN_UNDER_GDB");
}

static bool wants_heap_check(const struct process *process)
{
    const char *mode = strings_value(&process->private_environment, HEAP_CHECKER_VARIABLE);
    return mode && *mode;
}

static const char *obstacle_in_program(const struct process *process, const struct binary *program)
{
    if (has_leak_sanitizer_inside(program))
        return leak_checker_reason(WIRE_LEAK_SANITIZER);
    if (wants_heap_check(process) && has_heap_checker_inside(program))
        return leak_checker_reason(WIRE_HEAP_CHECKER);
    return NULL;
}

static bool names_leak_sanitizer(struct strings libraries)
{
    vec_each (library, &libraries)
        if (known_object_is(*library, KNOWN_LEAK_CHECKER))
            return true;
    return false;
}

/* AddressSanitizer refuses to start unless it is the first library. Wherever it can be that, it
 * must be found before the auditor is put ahead of it. */
static bool loads_leak_sanitizer_directly(const struct process *process,
                                          const struct binary *program)
{
    SCRATCH_ARENA(scratch);
    struct dynamic dynamic;
    const char *preloads = strings_last_value(&process->private_environment, "LD_PRELOAD");
    const char *file =
        root_read(&scratch, process->root, "/etc/ld.so.preload", PRELOAD_FILE_LIMIT, NULL);
    struct strings lines = text_split(&scratch, file, "\n");
    vec_each (line, &lines)
        if (names_leak_sanitizer(
                text_split(&scratch, arena_strndup(&scratch, *line, strcspn(*line, "#")), " \t:")))
            return true;
    dynamic_open(&dynamic, program);
    return names_leak_sanitizer(text_split(&scratch, preloads, ": ")) ||
           names_leak_sanitizer(dynamic_strings(&scratch, &dynamic, DT_NEEDED));
}

static const char *obstacle_in_object(struct load_replay *replay, const struct dso *dso)
{
    struct file_cache *files = &replay->files;
    /* Both checkers replace malloc, so the constants of other libraries are never read. */
    if (!dso_is_sound(dso) ||
        (dso->parent && !binding_defines(files, dso->library, "malloc", NULL)))
        return NULL;
    if (binding_defines(files, dso->library, LEAK_SANITIZER_SYMBOL, NULL))
        return leak_checker_reason(WIRE_LEAK_SANITIZER);
    return obstacle_in_program(replay->process, file_cache_tables(files, dso->library)->binary);
}

static const char *obstacle_in_link_map(const struct process *process)
{
    SCRATCH_ARENA(scratch);
    AUTO_LOAD_REPLAY(replay, &scratch, process);
    const char *obstacle = NULL;
    if (!load_replay_prepare(&replay))
        return NULL;
    const struct link_map *link = ldso_start(&scratch, &replay.inputs);
    for (size_t i = 0; i < link->dsos.count && !obstacle; i++)
        obstacle = obstacle_in_object(&replay, link->dsos.at[i]);
    return obstacle;
}

const char *leak_checker_obstacle(const struct process *process, const struct binary *program,
                                  bool audited)
{
    const char *obstacle = obstacle_in_program(process, program);
    if (obstacle || process->image.kind == IMAGE_STATIC)
        return obstacle;
    if (loads_leak_sanitizer_directly(process, program))
        return leak_checker_reason(WIRE_LEAK_SANITIZER);
    /* The auditor goes by symbols, which a library that has tcmalloc linked in may hide. */
    return audited && !wants_heap_check(process) ? NULL : obstacle_in_link_map(process);
}
