/* The stubs of the functions in hooks.def and calls/calls.def. Each of glibc's definitions gets its
 * own, so a stub knows which version its caller was bound to. Other libraries' functions of these
 * names are left alone: they need not mean the same, and one that wraps glibc's reaches the stub in
 * its turn. */
#include "auditor.h"

struct hook {
    const char *name;
    void (*before)(struct call *call);
    uintptr_t (*around)(struct call *call);
    void *(*instead)(void);
    bool optional, of_mpi;
};

#define HOOK(function) {#function, .before = before_##function},
#define WRAPPER(function) {#function, .around = around_##function},
#define OPTIONAL_HOOK(function) {#function, .before = before_##function, .optional = true},
#define OPTIONAL_WRAPPER(function) {#function, .around = around_##function, .optional = true},
#define REPLACEMENT(function) {#function, .instead = instead_##function, .optional = true},
#define MPI_HOOK(function) {#function, .before = before_##function, .of_mpi = true},
#define MPI_WRAPPER(function) {#function, .around = around_##function, .of_mpi = true},
static const struct hook hooks[] = {
#include "hooks.def"
};

/* A hash table by address, so that aliases share a stub and still compare equal. Only a thread
 * that holds the loader's lock adds to it. */
static struct definition {
    uintptr_t real;
    uint16_t hook, row; /* indices plus one, into hooks.def and calls.def; 0 if it is not there */
} definitions[HOOK_SLOTS];

bool calls_are_watched;
static int *(*h_errno_location)(void);
static const char *(*real_getenv)(const char *name);

static struct definition *definition_or_gap(uintptr_t real)
{
    for (size_t tried = 0, start = hash_of(real); tried < HOOK_SLOTS; tried++) {
        struct definition *definition = &definitions[(start + tried) % HOOK_SLOTS];
        if (!definition->real || definition->real == real)
            return definition;
    }
    return NULL;
}

uintptr_t hooks_stub(uintptr_t real, const char *name)
{
    (void)name;
    const struct definition *definition = definition_or_gap(real);
    if (!definition || !(definition->hook || definition->row))
        return 0;
    return definition->hook && hooks[definition->hook - 1].instead
               ? (uintptr_t)hooks[definition->hook - 1].instead
               : (uintptr_t)hook_stubs[definition - definitions];
}

uintptr_t hooks_unwrap(uintptr_t address)
{
    uintptr_t within = address - (uintptr_t)hook_stubs;
    if (address == (uintptr_t)instead___errno_location)
        return (uintptr_t)real_errno_location;
    return within < sizeof hook_stubs ? definitions[within / HOOK_STUB_SIZE].real : address;
}

/* False if the object has no version of the function. */
static bool add_definitions(const struct loaded *object, const struct symbols *symbols,
                            const char *name, size_t hook, size_t row)
{
    bool any = false;
    for (const ElfW(Sym) *symbol = NULL; (symbol = loader_next_symbol(symbols, name, symbol));) {
        uintptr_t real = object->map.l_addr + symbol->st_value;
        struct definition *definition = definition_or_gap(real);
        if (!definition || !loader_is_plain_function(symbol))
            continue;
        definition->hook = definition->hook ? definition->hook : hook;
        definition->row = definition->row ? definition->row : row;
        definition->real = real;
        any = true;
    }
    return any;
}

/* Before glibc 2.34, the last three have functions of their own. */
static bool is_part_of_glibc(const struct loaded *object)
{
    return loader_is_called(object, "libc.so.") || loader_is_called(object, "libdl.so.") ||
           loader_is_called(object, "libpthread.so.") || loader_is_called(object, "librt.so.");
}

static void find_helpers(struct loaded *libc)
{
    real_errno_location = loader_lookup(libc, "__errno_location");
    h_errno_location = loader_lookup(libc, "__h_errno_location");
    real_getenv = loader_lookup(libc, "getenv");
}

bool hooks_notice(struct loaded *object)
{
    bool any = false, all = calls_are_watched;
    if (!is_part_of_glibc(object))
        return false;
    if (loader_is_called(object, "libc.so.") && !real_errno_location)
        find_helpers(object);
    struct symbols symbols = loader_symbols(object);
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (!hooks[i].of_mpi && (all || !hooks[i].optional))
            any |= add_definitions(object, &symbols, hooks[i].name, i + 1, 0);
    for (size_t i = 0; all && calls_symbol(i); i++)
        any |= add_definitions(object, &symbols, calls_symbol(i), 0, i + 1);
    return any && redirect_definitions(object, hooks_stub);
}

/* An MPI library can be unloaded, and another put at its address. */
static void forget_mpi_definitions(const struct loaded *object)
{
    for (struct definition *it = definitions; it < definitions + HOOK_SLOTS; it++)
        if (it->hook && hooks[it->hook - 1].of_mpi && it->real >= object->map.l_addr &&
            it->real < (uintptr_t)object->map.l_ld)
            it->hook = 0;
}

void hooks_notice_mpi(struct loaded *object)
{
    struct symbols symbols = loader_symbols(object);
    forget_mpi_definitions(object);
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (hooks[i].of_mpi)
            add_definitions(object, &symbols, hooks[i].name, i + 1, 0);
    redirect_definitions(object, hooks_stub);
}

const char *hooks_getenv(const char *name)
{
    return real_getenv ? real_getenv(name) : NULL;
}

int hooks_h_errno(void)
{
    return h_errno_location ? *h_errno_location() : 0;
}

ON_EVERY_CALL uintptr_t hooks_reached(struct call *call)
{
    static const struct hook none;
    const struct definition *definition = &definitions[call->slot];
    const struct hook *hook = definition->hook ? &hooks[definition->hook - 1] : &none;
    size_t row = calls_are_watched ? definition->row : 0;
    call->function = definition->real;
    if (calls_are_watched)
        allocations_before_call();
    else if (hook->optional)
        return definition->real;
    if (hook->before)
        hook->before(call);
    if (!hook->around && !(row && calls_result_may_matter(row - 1, call)))
        return definition->real;
    uintptr_t result = hook->around ? hook->around(call) : call_on(call);
    allocations_after_call();
    /* Another thread may have put this one under a seccomp filter meanwhile. */
    if (row && calls_are_watched)
        calls_note_result(row - 1, call, result);
    return call_return(call, result);
}
