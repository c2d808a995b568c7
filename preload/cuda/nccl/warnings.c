/* NCCL's reason for a failure is a warning. From release 2.13 on it formats each one, whatever
 * NCCL_DEBUG says, into the one buffer that ncclGetLastError returns, and never clears that. So by
 * the time that a call fails, the buffer may hold a mere consequence, or something old and
 * harmless. The library's own import of vsnprintf therefore gets a stub, which sees every warning
 * in turn. */
#include "nccl.h"

enum { UNPREPARED, PREPARING, PREPARED };
enum { KEPT_FOR_GOOD = NCCL_STATE_WARNINGS / 2, MOST_YIELDS = 100000 };

static const char *const formatters[] = {"vsnprintf", "__vsnprintf_chk"};

/* Now, since the loader's list cannot be walked without its lock. */
void nccl_warnings_notice(struct nccl_library *library)
{
    for (size_t i = 0; i < sizeof formatters / sizeof *formatters; i++)
        library->formatters[i] = (uintptr_t)loader_lookup(loader_first_object(), formatters[i]);
}

static uintptr_t *import_slot(const struct loaded *object, const char *name)
{
    const ElfW(Rela) *table = loader_table(object, DT_JMPREL);
    const ElfW(Dyn) *size = loader_entry(object, DT_PLTRELSZ);
    struct symbols symbols = loader_symbols(object);
    for (size_t i = 0; table && size && i < size->d_un.d_val / sizeof *table; i++) {
        const ElfW(Sym) *symbol = &symbols.table[ELF64_R_SYM(table[i].r_info)];
        const char *rest = text_after(symbols.strings + symbol->st_name, name);
        if (rest && !*rest && relocation_holds_address(&table[i]))
            return (uintptr_t *)(object->map.l_addr + table[i].r_offset);
    }
    return NULL;
}

/* A slot that is not bound yet leads back into the library. */
static bool intercept(const struct nccl_library *library, const char *name, uintptr_t real)
{
    uintptr_t *slot = real ? import_slot(library->object, name) : NULL;
    if (!slot || (*slot != real && nccl_library_at(*slot) != library))
        return false;
    uintptr_t stub = nccl_wrap_formatter(real);
    return stub && redirect_word(library->object, slot, stub);
}

static const char *last_error_of(const struct nccl_library *library)
{
    return library->get_last_error ? ((const char *(*)(void *))library->get_last_error)(NULL)
                                   : NULL;
}

/* In every release, both functions only return a constant. */
static void prepare(struct nccl_library *library)
{
    if (library->get_version)
        ((int (*)(int *))library->get_version)(&library->version);
    if (!(library->last_error = last_error_of(library)))
        return;
    library->began_with_warning = *library->last_error;
    for (size_t i = 0; i < sizeof formatters / sizeof *formatters; i++)
        library->sees_all_warnings |= intercept(library, formatters[i], library->formatters[i]);
}

/* No thread may enter the library while its slot is being changed. But the one that changes it may
 * have been left behind by a fork. */
void nccl_warnings_prepare(struct nccl_library *library)
{
    int *stage = &library->preparation;
    if (!*stage && __sync_bool_compare_and_swap(stage, UNPREPARED, PREPARING)) {
        prepare(library);
        __atomic_store_n(stage, PREPARED, __ATOMIC_RELEASE);
    }
    for (int yields = 0; __atomic_load_n(stage, __ATOMIC_ACQUIRE) != PREPARED; yields++)
        if (SYSCALL(sched_yield, 0) || yields == MOST_YIELDS)
            *stage = PREPARED;
}

static struct nccl_state_warning *find(struct nccl_state *state, const char *text)
{
    for (size_t i = 0; i < MIN(state->warning_count, NCCL_STATE_WARNINGS); i++) {
        struct nccl_state_warning *warning = &state->warnings[i];
        const char *rest = text_after(text, warning->text);
        if (rest && (!*rest || rest - text == sizeof warning->text - 1))
            return warning;
    }
    return NULL;
}

/* A flood of consequences must not push out the first. */
static void add(struct nccl_state *state, const char *text)
{
    uint32_t index = __sync_fetch_and_add(&state->warning_count, 1);
    if (index >= NCCL_STATE_WARNINGS)
        index = KEPT_FOR_GOOD + index % (NCCL_STATE_WARNINGS - KEPT_FOR_GOOD);
    struct nccl_state_warning *warning = &state->warnings[index];
    text_copy(warning->text, warning->text + sizeof warning->text - 1, text);
    warning->first_ns = warning->last_ns = log_now_ns();
}

/* It asks anew, since a library that stands in for NCCL need not keep to one buffer. */
static RARELY_CALLED void keep_latest(const struct nccl_watch *watch)
{
    const char *text = last_error_of(watch->library);
    if (!text || !*text || find(watch->state, text))
        return;
    watch->state->sees_all_warnings = watch->library->sees_all_warnings = false;
    add(watch->state, text);
}

void nccl_warnings_catch_up(const struct nccl_watch *watch)
{
    if (!watch->library->sees_all_warnings && !watch->library->began_with_warning)
        keep_latest(watch);
}

/* That it imports vsnprintf does not prove that its warnings go through that. */
void nccl_warnings_after_failure(const struct nccl_watch *watch)
{
    if (!watch->library->has_seen_warning)
        keep_latest(watch);
}

/* NCCL holds its lock meanwhile. */
void nccl_warnings_note(const struct driver_call *call)
{
    struct nccl_library *library = nccl_library_at(call->caller);
    const char *text = (const char *)driver_call_argument(call, 0);
    struct nccl_state *state = library && text == library->last_error ? nccl_state_get() : NULL;
    if (!state || !*text)
        return;
    library->has_seen_warning = true;
    struct nccl_state_warning *known = find(state, text);
    if (known)
        known->last_ns = log_now_ns();
    else
        add(state, text);
}
