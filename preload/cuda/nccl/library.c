/* Which functions of NCCL get a stub. They are listed, since some others return a struct, which a
 * stub would not hand back whole. */
#include "nccl.h"

enum { LIBRARIES = 4 };

static const struct nccl_function functions[] = {
    {"", NCCL_ROLE_NONE, 0},
    {"", NCCL_ROLE_FORMAT, 0},
    {"ncclGetUniqueId", NCCL_ROLE_OTHER, 0},
    {"ncclCommInitRank", NCCL_ROLE_JOIN, 0},
    {"ncclCommInitRankConfig", NCCL_ROLE_JOIN, 0},
    {"ncclCommInitRankScalable", NCCL_ROLE_JOIN_SCALABLE, 0},
    {"ncclCommInitAll", NCCL_ROLE_JOIN_ALL, 0},
    {"ncclGroupStart", NCCL_ROLE_GROUP_START, 0},
    {"ncclGroupEnd", NCCL_ROLE_GROUP_END, 0},
    {"ncclCommGetAsyncError", NCCL_ROLE_POLL, 1},
    {"ncclCommAbort", NCCL_ROLE_ABORT, 1},
    {"ncclCommDestroy", NCCL_ROLE_DESTROY, 1},
    {"ncclCommFinalize", NCCL_ROLE_OTHER, 1},
    {"ncclCommSplit", NCCL_ROLE_OTHER, 1},
    {"ncclCommShrink", NCCL_ROLE_OTHER, 1},
    {"ncclCommGrow", NCCL_ROLE_OTHER, 1},
    {"ncclCommCount", NCCL_ROLE_OTHER, 1},
    {"ncclCommCuDevice", NCCL_ROLE_OTHER, 1},
    {"ncclCommUserRank", NCCL_ROLE_OTHER, 1},
    {"ncclCommRegister", NCCL_ROLE_OTHER, 1},
    {"ncclCommDeregister", NCCL_ROLE_OTHER, 1},
    {"ncclCommWindowRegister", NCCL_ROLE_OTHER, 1},
    {"ncclCommWindowDeregister", NCCL_ROLE_OTHER, 1},
    {"ncclDevCommCreate", NCCL_ROLE_OTHER, 1},
    {"ncclRedOpCreatePreMulSum", NCCL_ROLE_OTHER, 5},
    {"ncclMemAlloc", NCCL_ROLE_OTHER, 0},
    {"ncclMemFree", NCCL_ROLE_OTHER, 0},
    {"ncclAllGather", NCCL_ROLE_OPERATION, 5},
    {"ncclAllReduce", NCCL_ROLE_OPERATION, 6},
    {"ncclAlltoAll", NCCL_ROLE_OPERATION, 5},
    {"ncclBcast", NCCL_ROLE_OPERATION, 5},
    {"ncclBroadcast", NCCL_ROLE_OPERATION, 6},
    {"ncclGather", NCCL_ROLE_OPERATION, 6},
    {"ncclRecv", NCCL_ROLE_OPERATION, 5},
    {"ncclReduce", NCCL_ROLE_OPERATION, 7},
    {"ncclReduceScatter", NCCL_ROLE_OPERATION, 6},
    {"ncclScatter", NCCL_ROLE_OPERATION, 6},
    {"ncclSend", NCCL_ROLE_OPERATION, 5},
};
enum { FORMATTER = 1 };

static uint8_t function_of_slot[DRIVER_SLOTS];
static struct nccl_library libraries[LIBRARIES];
static unsigned library_count;

const struct nccl_function *nccl_function_at(size_t slot)
{
    return &functions[function_of_slot[slot]];
}

static uintptr_t wrap(uintptr_t real, const char *name, size_t function)
{
    uintptr_t stub = entries_wrap(real, name, false);
    if (stub == real)
        return 0;
    function_of_slot[(stub - (uintptr_t)driver_stubs) / DRIVER_STUB_SIZE] = function;
    return stub;
}

uintptr_t nccl_wrap_formatter(uintptr_t real)
{
    return wrap(real, "ncclDebugLog", FORMATTER);
}

static uintptr_t stub_of_nccl(uintptr_t real, const char *name)
{
    for (size_t i = FORMATTER + 1; i < sizeof functions / sizeof *functions; i++) {
        const char *rest = text_after(name, functions[i].name);
        if (rest && !*rest)
            return wrap(real, name, i);
    }
    return 0;
}

static uintptr_t address_of(const struct loaded *object, const char *name)
{
    const ElfW(Sym) *symbol = loader_symbol(object, name);
    return symbol && loader_is_plain_function(symbol) ? object->map.l_addr + symbol->st_value : 0;
}

/* Its plug-ins have the same stem. */
static bool is_nccl(const struct loaded *object)
{
    if (!loader_is_called(object, NCCL_STEM))
        return false;
    for (size_t i = FORMATTER + 1; i < sizeof functions / sizeof *functions; i++)
        if (address_of(object, functions[i].name))
            return true;
    return false;
}

void nccl_notice(struct loaded *object)
{
    if (!is_nccl(object))
        return;
    struct nccl_library *library = &libraries[library_count % LIBRARIES];
    *library = (struct nccl_library){.object = object,
                                     .start = object->map.l_addr,
                                     .end = (uintptr_t)object->map.l_ld,
                                     .get_last_error = address_of(object, "ncclGetLastError"),
                                     .get_version = address_of(object, "ncclGetVersion")};
    nccl_warnings_notice(library);
    __atomic_add_fetch(&library_count, 1, __ATOMIC_RELEASE);
    redirect_definitions(object, stub_of_nccl);
}

/* The newest first: an older one at the same address has been unloaded. */
struct nccl_library *nccl_library_at(uintptr_t address)
{
    unsigned count = __atomic_load_n(&library_count, __ATOMIC_ACQUIRE);
    for (unsigned age = 1; age <= MIN(count, LIBRARIES); age++) {
        struct nccl_library *library = &libraries[(count - age) % LIBRARIES];
        if (address >= library->start && address < library->end)
            return library;
    }
    return NULL;
}
