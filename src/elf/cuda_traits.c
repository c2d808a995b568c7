/* All of this survives strip. */
#include "elf/cuda_traits.h"

#include <string.h>

#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "model/cuda.h"
#include "model/cuda_error.h"
#include "model/known_object.h"

enum { STUB_FILE_LIMIT = 1 << 20, STUB_CODE = 16 };

static bool returns_at_once(const struct binary *binary, const char *name, int32_t result)
{
    struct code code = {0};
    if (!binary->arch || !symbols_find(binary, name, &code.address) ||
        !(code.bytes = binary_bytes_at(binary, code.address, &code.size)) || code.size < STUB_CODE)
        return false;
    code.size = STUB_CODE;
    return binary->arch->loads_constant(&code, result);
}

static bool always_returns(const struct binary *binary, int32_t result)
{
    return returns_at_once(binary, "cuInit", result) &&
           returns_at_once(binary, "cuDriverGetVersion", result);
}

bool cuda_traits_is_stub_driver(const struct binary *binary)
{
    return binary->file_size < STUB_FILE_LIMIT &&
           (always_returns(binary, CUDA_STUB_LIBRARY) || always_returns(binary, CUDA_OLD_STUB));
}

/* Some libraries bear the toolkit's version. */
static int version_in_soname(const char *soname)
{
    if (!known_object_is(soname, KNOWN_TOOLKIT_SONAME))
        return 0;
    return cuda_version_parse(strstr(soname, ".so.") + 4, 1000, 10);
}

/* A static runtime holds the names of the driver calls and the errors of its day. */
static int version_of_static_runtime(const struct binary *binary)
{
    static const struct {
        const char *name;
        int version;
    } introduced[] = {{"cuDeviceGetHostAtomicCapabilities", 13000},
                      {"cuLibraryLoadData", 12000},
                      {"cudaErrorUnsupportedPtxVersion", 11000}};
    if (!binary_holds_text(binary, "CUDA driver version is insufficient"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(introduced); i++)
        if (binary_holds_text(binary, introduced[i].name))
            return introduced[i].version;
    return 0;
}

int cuda_traits_runtime_version(const struct binary *binary)
{
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    int version = version_in_soname(dynamic_string(&dynamic, DT_SONAME));
    return version ? version : version_of_static_runtime(binary);
}

static bool needs_any(const struct binary *binary, uint64_t kinds)
{
    SCRATCH_ARENA(scratch);
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    struct strings needed = dynamic_strings(&scratch, &dynamic, DT_NEEDED);
    vec_each (name, &needed)
        if (known_object_is(*name, kinds))
            return true;
    return false;
}

bool cuda_traits_needs_cuda(const struct binary *binary)
{
    return needs_any(binary, KNOWN_CUDA);
}

bool cuda_traits_has_address_sanitizer(const struct binary *binary)
{
    return needs_any(binary, KNOWN_ASAN) ||
           binary_holds_text(binary, "Shadow memory range interleaves");
}
