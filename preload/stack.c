/* The environment and auxiliary vector, as the kernel laid them out and cudiag extended them. */
#include "auditor.h"

static char **environment, **environment_end;
static const ElfW(auxv_t) *auxiliary;

bool stack_find(void)
{
    /* From the end of the list, so that the loader's own copy is found, not the program's. */
    struct loaded *object = loader_first_object();
    uintptr_t **start = NULL;
    while (object && object->map.l_next)
        object = (struct loaded *)object->map.l_next;
    for (; object && !(start && *start); object = (struct loaded *)object->map.l_prev)
        start = loader_lookup(object, "__libc_stack_end");
    if (!start || !*start)
        return false;
    environment = (char **)(*start + **start + 2);
    for (environment_end = environment; *environment_end;)
        environment_end++;
    auxiliary = (const ElfW(auxv_t) *)(environment_end + 1);
    return true;
}

/* The kernel leaves much more than this free for the stack to grow into. */
bool stack_is_main(uintptr_t address)
{
    enum { SURELY_STACK = 8 << 20 };
    return (uintptr_t)environment - address < SURELY_STACK;
}

uintptr_t stack_auxiliary(uintptr_t type)
{
    for (const ElfW(auxv_t) *entry = auxiliary; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry->a_un.a_val;
    return 0;
}

uintptr_t stack_page_size(void)
{
    return stack_auxiliary(AT_PAGESZ);
}

const char *stack_variable(const char *prefix)
{
    const char *value = NULL;
    for (char **variable = environment; *variable && !value; variable++)
        value = text_after(*variable, prefix);
    return value;
}

static const char *our_variable(void)
{
    const char *value =
        environment_end > environment ? text_after(environment_end[-1], WIRE_VARIABLE) : NULL;
    bool valid = value && (*value == '2' || *value == '4') && value[1] == ':' &&
                 environment_end - environment >= *value - '0' && value[2] >= '/' &&
                 value[2] <= '9';
    return valid ? value : NULL;
}

const char *stack_log_path(void)
{
    const char *value = our_variable();
    return value ? value + 2 : NULL;
}

/* Runtimes such as Go's find the auxiliary vector by walking past the environment. Our variables
 * come in pairs, so that the gap can be filled with entries that they will pass over. */
void stack_remove_our_variables(void)
{
    environment_end -= *our_variable() - '0';
    *environment_end = NULL;
    for (ElfW(auxv_t) *gap = (ElfW(auxv_t) *)(environment_end + 1); gap < auxiliary; gap++)
        *gap = (ElfW(auxv_t)){.a_type = AT_IGNORE};
}
