/* MPI_Init and MPI_Finalize. The stubs stand before the PMPI_ definitions and their aliases, so a
 * profiler that defines MPI_Init is called as ever. No frequent function of MPI is watched. */
#include <errno.h>
#include <sys/socket.h>

#include "auditor.h"

/* MPI_COMM_WORLD in the ABI that MPICH, Intel MPI, MVAPICH and Cray MPICH share. */
enum { MPICH_WORLD = 0x44000000 };
enum { LIBRARIES = 8, REQUEST_LIMIT = 1024 };

/* The last few, since the loader's list cannot be walked without its lock. */
static struct library {
    const struct loaded *object;
    uintptr_t init, init_thread;
} libraries[LIBRARIES];
static unsigned library_count;

unsigned mpi_watched_socket;
static long rank_pid; /* of the process for which cudiag can pass an abort on, or 0 */

void mpi_start(void)
{
    if (log_has_flag(WIRE_HOLD_ABORT))
        rank_pid = SYSCALL(getpid, 0);
}

static uintptr_t address_of(const struct loaded *object, const char *name)
{
    const ElfW(Sym) *symbol = loader_symbol(object, name);
    return symbol ? object->map.l_addr + symbol->st_value : 0;
}

static uintptr_t *reference_in(const struct loaded *object, const char *name, long table_tag,
                               long size_tag)
{
    const ElfW(Sym) *symbol = loader_symbol(object, name);
    const ElfW(Rela) *table = loader_table(object, table_tag);
    const ElfW(Dyn) *size = loader_entry(object, size_tag);
    size_t index = symbol ? symbol - loader_symbols(object).table : 0;
    for (size_t i = index && table && size ? size->d_un.d_val / sizeof *table : 0; i--;)
        if (ELF64_R_SYM(table[i].r_info) == index && relocation_holds_address(&table[i]))
            return (uintptr_t *)(object->map.l_addr + table[i].r_offset);
    return NULL;
}

/* The word in which the library keeps the address of a symbol of its own, or NULL. */
static uintptr_t *own_reference(const struct loaded *object, const char *name)
{
    uintptr_t *word = reference_in(object, name, DT_RELA, DT_RELASZ);
    return word ? word : reference_in(object, name, DT_JMPREL, DT_PLTRELSZ);
}

/* With -z now, the loader may have bound that call before we started. */
static void redirect_own_call(const struct loaded *object, const char *name)
{
    uintptr_t *word = own_reference(object, name);
    if (word && *word == address_of(object, name) && hooks_stub(*word, name))
        redirect_word(object, word, hooks_stub(*word, name));
}

void mpi_notice(struct loaded *object)
{
    uintptr_t init = address_of(object, "PMPI_Init");
    if (init)
        libraries[library_count++ % LIBRARIES] =
            (struct library){object, init, address_of(object, "PMPI_Init_thread")};
    if (init || address_of(object, "pmpi_init_") || address_of(object, "mpi_init_f08_"))
        hooks_notice_mpi(object);
    if (init)
        redirect_own_call(object, "ompi_mpi_abort");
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

/* The soname tells it from a build for MPI 5's standard ABI, whose handles differ. */
static bool has_mpich_abi(const struct loaded *object)
{
    const ElfW(Dyn) *soname = loader_entry(object, DT_SONAME);
    const char *name = soname ? loader_symbols(object).strings + soname->d_un.d_val : "", *rest;
    bool is_named = (rest = text_after(name, MVAPICH_SONAME)) && !*rest;
    for (; *name; name++)
        is_named |= (rest = text_after(name, ".so.12")) && !*rest;
    return is_named && loader_symbol(object, "MPIR_Dup_fn");
}

/* 0 unless it is certain, as a wrong handle ends the job. The program may hold a copy of Open MPI's
 * variable, which the library then uses too. */
static uintptr_t world_handle(const struct loaded *object)
{
    const uintptr_t *world = own_reference(object, "ompi_mpi_comm_world");
    return world ? *world : has_mpich_abi(object) ? MPICH_WORLD : 0;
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

/* -1 unless the text is a number, up to its end or a blank. */
static long number_in(const char *text)
{
    enum { MOST_DIGITS = 10 };
    long number = 0, length = 0;
    for (; text && length < MOST_DIGITS && text[length] >= '0' && text[length] <= '9'; length++)
        number = 10 * number + text[length] - '0';
    return length && number <= INT32_MAX && (unsigned char)text[length] <= ' ' ? number : -1;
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
    int fd = (int)number_in(hooks_getenv("PMI_FD"));
    enum wire_descriptor state = state_of(fd);
    mpi_watched_socket = rank_pid && state == WIRE_SOCKET ? fd + 1 : 0;
    LOG(.kind = WIRE_MPI_INIT, .detail = state, .id = (uintptr_t)library, .a = call->caller,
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
    mpi_watched_socket = 0;
    LOG(.kind = WIRE_MPI_FINALIZE);
}

#define BINDING_HOOK(name)                                                                         \
    void before_##name(struct call *call)                                                          \
    {                                                                                              \
        LOG(.kind = WIRE_MPI_BINDING, .a = call->caller);                                          \
    }

BINDING_HOOK(pmpi_init_)
BINDING_HOOK(pmpi_init_thread_)
BINDING_HOOK(mpi_init_f08_)
BINDING_HOOK(mpi_init_thread_f08_)

/* Open MPI's launcher may kill the rank before this code becomes its status. */
void before_ompi_mpi_abort(struct call *call)
{
    LOG(.kind = WIRE_MPI_ABORT, .a = (unsigned)call->arguments[1]);
}

/* A launcher answers PMI-1's abort with SIGKILL for the rank, and for a cudiag around it. So the
 * rank ends here, and cudiag sends the request when it has made its report. */
RARELY_CALLED void mpi_before_request(const struct call *call)
{
    char request[REQUEST_LIMIT] = {0};
    size_t size = call->arguments[2];
    if (!calls_are_watched || size >= sizeof request ||
        readable_bytes(call->arguments[1], size) < size)
        return;
    memcpy(request, (const void *)call->arguments[1], size);
    const char *text = text_after(request, "cmd=abort exitcode=");
    bool is_negative = text && *text == '-';
    long code = number_in(is_negative ? text + 1 : text);
    if (code < 0 || !(uint8_t)code || SYSCALL(getpid, 0) != rank_pid)
        return;
    code = is_negative ? -code : code;
    log_write(&(struct wire_record){.kind = WIRE_MPI_ABORT, .a = code},
              (const char *[WIRE_TEXTS]){request});
    SYSCALL(exit_group, code);
}
