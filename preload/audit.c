/* The rtld-audit(7) module: the loader's own account of its search. Any such module changes how
 * static TLS is sized, so it is loaded only under --audit and to replay a refused program. */
#include "auditor.h"

static const char *name_of(const uintptr_t *cookie)
{
    return ((const struct link_map *)*cookie)->l_name;
}

static void note(enum wire_kind kind, uint64_t number, const char *const texts[WIRE_TEXTS])
{
    log_write(&(struct wire_record){.kind = kind, .b = number}, texts);
}

EXPORTED unsigned la_version(unsigned version)
{
    const char *path = stack_find() ? stack_log_path() : NULL;
    if (path)
        log_open(path, false);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned source)
{
    note(WIRE_AUDIT_SEARCH, source, (const char *[WIRE_TEXTS]){name, name_of(cookie)});
    return (char *)name;
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t name_space, uintptr_t *cookie)
{
    *cookie = (uintptr_t)map; /* glibc 2.17 leaves the loader's own cookie null */
    note(WIRE_AUDIT_OPEN, name_space, (const char *[WIRE_TEXTS]){name_of(cookie)});
    /* The preloaded auditor cannot see into the namespaces of dlmopen. */
    if (name_space != LM_ID_BASE)
        markers_watch((struct loaded *)map, true);
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    note(WIRE_AUDIT_CLOSE, 0, (const char *[WIRE_TEXTS]){name_of(cookie)});
    markers_withdraw((const struct loaded *)*cookie);
    return 0;
}

EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *asking,
                                uintptr_t *defining, unsigned *flags, const char *name)
{
    (void)index;
    note(WIRE_AUDIT_BIND, 0, (const char *[WIRE_TEXTS]){name, name_of(asking), name_of(defining)});
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    return symbol->st_value;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
