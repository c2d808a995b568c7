/* From the top, a stack holds: the program's file name, the variables, the arguments, AT_RANDOM's
 * bytes, the auxiliary vector, envp, argv and argc. Programs cut up and overwrite these strings, so
 * only one that envp points to counts as a variable. */
#include "target/core/variables.h"

#include <ctype.h>
#include <elf.h>
#include <string.h>

#include "base/text.h"

/* The kernel allows 6 MB of strings and pointers. */
enum { STRINGS_LIMIT = 8 << 20, RANDOM_SIZE = 16, VECTOR_REACH = 4096, COUNT_LIMIT = 1 << 20 };

bool core_variable_is_argument(const char *entry)
{
    return isdigit((unsigned char)*entry);
}

static uint64_t find_vector(struct memory *memory, const struct core_auxiliary *auxiliary)
{
    uint64_t word = memory->word_size, top = auxiliary->random & -word;
    for (uint64_t at = top; top - at < VECTOR_REACH; at -= word)
        if (memory_word(memory, at) == AT_RANDOM &&
            memory_word(memory, at + word) == auxiliary->random)
            return at - 2 * word * auxiliary->random_index;
    return 0;
}

/* unsetenv leaves more than one null at the end of envp. If that is empty, argv is found, and ends
 * in argc. */
static void mark_variables(struct memory *memory, uint64_t vector, struct extent strings,
                           bool *marks)
{
    uint64_t word = memory->word_size, at = vector - word, pointer = 0;
    while (vector - at < COUNT_LIMIT && !memory_word(memory, at))
        at -= word;
    for (; vector - at < STRINGS_LIMIT && (pointer = memory_word(memory, at)) >= COUNT_LIMIT;
         at -= word)
        if (extent_holds(strings, pointer))
            marks[pointer - strings.start] = true;
    if (pointer)
        memset(marks, 0, strings.end - strings.start);
}

/* A message may repeat an option's value without its name. */
static void add_argument(struct target *target, const char *text, size_t position)
{
    struct strings *all = &target->process->private_environment;
    const char *equals = strchr(text, '=');
    vec_add(target->arena, all, arena_printf(target->arena, "%zu=%s", position, text));
    if (equals)
        vec_add(target->arena, all, arena_printf(target->arena, "%zu%s", position, equals));
    else if (text[0] == '-' && text[1] && text[1] != '-')
        vec_add(target->arena, all, arena_printf(target->arena, "%zu=%s", position, text + 2));
}

void core_variables_read(struct target *target, const struct core_auxiliary *auxiliary)
{
    SCRATCH_ARENA(scratch);
    struct memory *memory = target->memory;
    uint64_t vector = auxiliary->random ? find_vector(memory, auxiliary) : 0;
    struct extent strings = {auxiliary->random + RANDOM_SIZE, auxiliary->executable_name};
    size_t size = strings.end - strings.start;
    if (!vector || size > STRINGS_LIMIT)
        return;
    char *text = arena_alloc(&scratch, size + 1);
    bool *marks = arena_alloc(&scratch, size + 1);
    if (memory_read(memory, strings.start, text, size) != size)
        return;
    mark_variables(memory, vector, strings, marks);
    /* The platform's name comes first. */
    for (size_t at = strlen(text), position = 0; at < size; at += strlen(text + at) + 1) {
        size_t name = text_name_length(text + at);
        if (marks[at] && name && text[at + name] == '=')
            vec_add(target->arena, &target->process->private_environment,
                    arena_strdup(target->arena, text + at));
        else if (text[at])
            add_argument(target, text + at, position++);
    }
}
