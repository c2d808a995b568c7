/* MPI_Init and MPI_Finalize. The stubs stand before the PMPI_ definitions and their aliases, so a
 * profiler that defines MPI_Init is called as ever. No frequent function of MPI is watched. */
#include <errno.h>
#include <sys/socket.h>

#include "auditor.h"

/* MPI_COMM_WORLD in the ABI that MPICH, Intel MPI, MVAPICH and Cray MPICH share. */
enum { MPICH_WORLD = 0x44000000 };
enum { LIBRARIES = 8 };

/* The last few, since the loader's list cannot be walked without its lock. */
static struct library {
    const struct loaded *object;
    uintptr_t init, init_thread;
} libraries[LIBRARIES];
static unsigned library_count;

static uintptr_t address_of(const struct loaded *object, const char *name)
{
    const ElfW(Sym) *symbol = loader_symbol(object, name);
    return symbol ? object->map.l_addr + symbol->st_value : 0;
}

void mpi_notice(struct loaded *object)
{
    uintptr_t init = address_of(object, "PMPI_Init");
    if (init)
        libraries[library_count++ % LIBRARIES] =
            (struct library){object, init, address_of(object, "PMPI_Init_thread")};
    if (init || address_of(object, "pmpi_init_"))
        hooks_notice_mpi(object);
}

/* The newest first: an older one at the same address has been unloaded. */
static const struct loaded *library_of(uintptr_t function)
{
    for (unsigned age = 1; age <= MIN(library_count, LIBRARIES); age++) {
        const struct library *library = &libraries[(library_count - age) % LIBRARIES];
        if (library->init == function || library->init_thread == function)
            return library->object;
    }
    return NULL;
}

/* Where the library itself finds one of its variables, of which the program may hold a copy. */
static uintptr_t bound_address(const struct loaded *object, const ElfW(Sym) *symbol)
{
    const ElfW(Rela) *table = loader_table(object, DT_RELA);
    const ElfW(Dyn) *size = loader_entry(object, DT_RELASZ);
    size_t index = symbol - loader_symbols(object).table;
    for (size_t i = table && size ? size->d_un.d_val / sizeof *table : 0; i--;)
        if (ELF64_R_SYM(table[i].r_info) == index && !table[i].r_addend &&
            relocation_holds_address(ELF64_R_TYPE(table[i].r_info)))
            return *(const uintptr_t *)(object->map.l_addr + table[i].r_offset);
    return 0;
}

static bool has_mpich_abi(const struct loaded *object)
{
    const ElfW(Dyn) *soname = loader_entry(object, DT_SONAME);
    const char *name = soname ? loader_symbols(object).strings + soname->d_un.d_val : "", *rest;
    for (; *name; name++)
        if ((rest = text_after(name, ".so.12")) && !*rest)
            return loader_symbol(object, "MPIR_Dup_fn") != NULL;
    return false;
}

/* 0 unless it is certain, as a wrong handle ends the job. */
static uintptr_t world_handle(const struct loaded *object)
{
    const ElfW(Sym) *world = loader_symbol(object, "ompi_mpi_comm_world");
    return world ? bound_address(object, world) : has_mpich_abi(object) ? MPICH_WORLD : 0;
}

static int ask(const struct loaded *object, const char *name, uintptr_t communicator)
{
    const ElfW(Sym) *symbol = loader_symbol(object, name);
    int answer = 0;
    if (!symbol || !loader_is_plain_function(symbol))
        return 0;
    int (*function)(uintptr_t, int *) = (void *)(object->map.l_addr + symbol->st_value);
    return function(communicator, &answer) ? 0 : answer;
}

/* -1 if it is not set to a number. */
static int launcher_descriptor(void)
{
    enum { MOST_DIGITS = 9 };
    const char *text = hooks_getenv("PMI_FD");
    int fd = 0, length = 0;
    for (; text && length < MOST_DIGITS && text[length] >= '0' && text[length] <= '9'; length++)
        fd = 10 * fd + text[length] - '0';
    return length && !text[length] ? fd : -1;
}

static enum wire_descriptor state_of(int fd)
{
    int type;
    socklen_t size = sizeof type;
    if (fd < 0 || !calls_are_watched)
        return WIRE_NO_DESCRIPTOR;
    long result = SYSCALL(getsockopt, fd, SOL_SOCKET, SO_TYPE, (long)&type, (long)&size);
    return result == -EBADF ? WIRE_CLOSED : result == -ENOTSOCK ? WIRE_NOT_SOCKET : WIRE_SOCKET;
}

static uintptr_t initialise(struct call *call)
{
    const struct loaded *library = library_of(call->function);
    int fd = launcher_descriptor();
    LOG(.kind = WIRE_MPI_INIT, .detail = state_of(fd), .id = (uintptr_t)library, .a = call->caller,
        .b = fd);
    uintptr_t result = call_on(call);
    uintptr_t world = library && !(int)result ? world_handle(library) : 0;
    LOG(.kind = WIRE_MPI_INIT_END, .id = (unsigned)result,
        .a = world ? ask(library, "PMPI_Comm_size", world) : 0,
        .b = world ? ask(library, "PMPI_Comm_rank", world) : 0);
    return result;
}

WRAP_WITH(PMPI_Init, initialise(call))
WRAP_WITH(PMPI_Init_thread, initialise(call))

void before_PMPI_Finalize(struct call *call)
{
    (void)call;
    LOG(.kind = WIRE_MPI_FINALIZE);
}

void before_pmpi_init_(struct call *call)
{
    LOG(.kind = WIRE_MPI_BINDING, .a = call->caller);
}

void before_pmpi_init_thread_(struct call *call)
{
    before_pmpi_init_(call);
}
