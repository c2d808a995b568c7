/* How the preloaded auditor gets control: at start-up, and inside each dlopen.
 * Both times it is as an IFUNC resolver, which ld.so calls when the objects are mapped and none of
 * their constructors has run. `-z initfirst` would not do, as only one object can have it. */
#include <dlfcn.h>

#include "auditor.h"

/* Another spelling of __gmon_start__, with the same GNU hash. */
EXPORTED void *__gmon_stasS__(void)
{
    markers_watch_new_objects(true, driver_notice);
    return NULL;
}

static void *next_dlsym;

/* A driver that does not refer to __gmon_start__, as the toolkit's stub may not, goes unnoticed in
 * dlopen. So does any in a program built with -pg. A handle is the address of a link map. */
void *before_dlszL(const struct call *call)
{
    struct loaded *object = (struct loaded *)call->arguments[0];
    const char *name = (const char *)call->arguments[1];
    if (object != RTLD_DEFAULT && object != RTLD_NEXT && name && text_after(name, "cu") &&
        markers_note_late(object))
        driver_notice(object);
    return next_dlsym;
}

/* Moves our symbol table to where it can be edited. Our dynamic section is still writable. */
static ElfW(Sym) *take_over_own_symbols(const struct loaded *self)
{
    ElfW(Dyn) *entry = loader_entry(self, DT_SYMTAB);
    const uint32_t *hash_table = (const uint32_t *)loader_entry(self, DT_HASH)->d_un.d_ptr;
    size_t size = hash_table[1] * sizeof(ElfW(Sym));
    ElfW(Sym) *copy = pool_alloc(size);
    if (copy)
        entry->d_un.d_ptr = (uintptr_t)memcpy(copy, (const void *)entry->d_un.d_ptr, size);
    return copy;
}

/* The start files of nearly every library refer weakly to __gmon_start__. We take that name only
 * now, because ld.so objects to an IFUNC in an object that it has not relocated yet. It resolves
 * to null, as it would without us. */
static void watch_later_objects(const struct loaded *self)
{
    static const char name[] = "__gmon_start__";
    ElfW(Sym) *symbol = (ElfW(Sym) *)loader_symbol(self, "__gmon_stasS__");
    symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    symbol->st_name = (uintptr_t)name - loader_entry(self, DT_STRTAB)->d_un.d_ptr;
}

/* Likewise dlsym, whose other spelling is dlszL. A resolver that runs before we do may call dlsym,
 * and must reach the real one. */
static void watch_lookups(const struct loaded *self)
{
    static const char name[] = "dlsym";
    ElfW(Sym) *symbol = (ElfW(Sym) *)loader_symbol(self, "dlszL");
    if ((next_dlsym = loader_lookup((struct loaded *)self->map.l_next, name)))
        symbol->st_name = (uintptr_t)name - loader_entry(self, DT_STRTAB)->d_un.d_ptr;
}

static bool open_log(void)
{
    const char *path = stack_find() ? stack_log_path() : NULL;
    if (!path)
        return false;
    stack_remove_our_variables();
    return log_open(path);
}

static void (*start(void))(void)
{
    struct loaded *self = loader_object_of(_DYNAMIC);
    if (!self)
        return NULL;
    ElfW(Sym) *symbols = take_over_own_symbols(self);
    hooks_bind(self, symbols);
    if (!open_log())
        return NULL;
    bool known = loader_knows(self) && !self->info[DT_NULL];
    LOG(.kind = WIRE_START, .detail = !known, .a = (uintptr_t)null_variables);
    if (!known)
        return NULL;
    markers_watch_new_objects(false, driver_notice);
    driver_rebind();
    if (symbols) {
        watch_later_objects(self);
        watch_lookups(self);
    }
    return NULL;
}

static void never_called(void) __attribute__((ifunc("start")));
__attribute__((used)) static void (*const makes_the_loader_call_start)(void) = never_called;
