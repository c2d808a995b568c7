/* A static runtime cannot be interposed, and refuses a bad ordinal without asking the driver. But
 * from CUDA 13 on it reports the refusal to the driver's error log, through a table of functions
 * that it gets from cuGetExportTable. It is handed a copy of that table, with a stub in it. */
#include <stdarg.h>

#include "driver.h"

enum { WRITE_SLOT = 1, TABLE_WORDS = 64 };

static bool is_log_table(const unsigned char *id)
{
    static const unsigned char wanted[] = {0xf8, 0xcf, 0xf9, 0x51, 0x21, 0x46, 0x8b, 0x4e,
                                           0xb9, 0xe2, 0xfb, 0x46, 0x9e, 0x7c, 0x0d, 0xd9};
    size_t same = 0;
    while (id && same < sizeof wanted && id[same] == wanted[same])
        same++;
    return same == sizeof wanted;
}

/* Each runtime in the process asks for it. They all write the same words, whole. */
RARELY_CALLED void runtime_log_intercept(const struct watch *watch)
{
    static const uintptr_t *original;
    static uintptr_t copy[TABLE_WORDS];
    const uintptr_t **table = (const uintptr_t **)watch_argument(watch, 0);
    if (!table || !is_log_table((const unsigned char *)watch_argument(watch, 1)))
        return;
    size_t count = readable_bytes((uintptr_t)*table, sizeof copy) / sizeof *copy;
    __sync_bool_compare_and_swap(&original, NULL, *table);
    if (count <= WRITE_SLOT || original != *table || !original[WRITE_SLOT])
        return;
    uintptr_t stub = entries_wrap(original[WRITE_SLOT], CUDA_RUNTIME_LOG, false);
    for (size_t i = 0; i < count; i++)
        __atomic_store_n(&copy[i], i == WRITE_SLOT ? stub : original[i], __ATOMIC_RELAXED);
    *table = copy;
}

/* The arguments are a component, a level, a format and a va_list. */
RARELY_CALLED void runtime_log_note(struct watch *watch)
{
    const char *format = (const char *)watch_argument(watch, 2);
    if (!format || !text_after(format, "Invalid device number %d"))
        return;
    watch->result = CUDA_INVALID_DEVICE;
    struct cuda_state_failure *failure = failures_note(watch);
    if (!failure)
        return;
    va_list values;
    va_copy(values, *(va_list *)watch_argument(watch, 3));
    failure->arguments[0] = va_arg(values, int);
    va_end(values);
}
