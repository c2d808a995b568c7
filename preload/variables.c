/* Remembers the variable that a thread last failed to find: an unchecked getenv is a common way
 * for a constructor to crash. */
#include "auditor.h"

struct wire_null_variable null_variables[WIRE_NULL_VARIABLES];

static struct wire_null_variable *own_entry(void)
{
    return &null_variables[(thread_pointer() / SMALLEST_PAGE) % WIRE_NULL_VARIABLES];
}

void variables_note_null(const char *name)
{
    struct wire_null_variable *entry = own_entry();
    size_t length = text_length(name);
    if (length >= sizeof entry->name)
        return;
    memcpy(entry->name, name, length + 1);
    entry->thread_pointer = thread_pointer();
}

void variables_forget(void)
{
    own_entry()->thread_pointer = 0;
}
