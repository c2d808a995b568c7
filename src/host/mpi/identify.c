/* File names tell little: four families have a libmpi.so.12, and all have an mpiexec. */
#include "host/mpi/identify.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "model/known_object.h"

enum { RELEASE_LIMIT = 24, RELEASE_REACH = 128 };

struct bytes {
    const char *start;
    size_t size;
};

/* The more specific first, as each derives from MPICH and may have its texts too. */
static const struct family {
    const char *name, *mark;
    bool release_follows; /* else MPICH's variable has it */
} libraries[] = {{"Intel MPI", "Intel(R) MPI Library %s for", true},
                 {"Intel MPI", "Intel(R) MPI Library 20", true},
                 {"Cray MPICH", "CRAY MPICH version", true},
                 {"MVAPICH", "MVAPICH2 Version", false},
                 {"MVAPICH", "MVAPICH Version", false},
                 {"MPICH", "MPICH Version", false}},
  launchers[] = {{"Intel MPI", "Intel(R) MPI Library for", true},
                 {"MPICH", "HYDRA build details:", true}};

static struct bytes constants_of(const struct binary *binary)
{
    GElf_Shdr header;
    struct bytes constants = {0};
    if (binary_section(binary, ".rodata", &header))
        constants.start = (const char *)binary_bytes_at(binary, header.sh_addr, &constants.size);
    if (constants.start && header.sh_size < constants.size)
        constants.size = header.sh_size;
    return constants;
}

static const char *find(struct bytes within, const char *text)
{
    return within.start ? memmem(within.start, within.size, text, strlen(text)) : NULL;
}

/* The first word like 4.1 or 3.4a2 that starts within reach. */
static const char *release_in(struct arena *arena, const char *start, size_t size, size_t reach)
{
    for (size_t at = 0, length; at < size && at < reach; at += length + 1) {
        const char *word = start + at;
        for (length = 0;
             at + length < size && (isalnum((unsigned char)word[length]) || word[length] == '.');)
            length++;
        if (length && length <= RELEASE_LIMIT && isdigit((unsigned char)*word) &&
            memchr(word, '.', length))
            return arena_strndup(arena, word, length);
    }
    return NULL;
}

static const char *release_in_variable(struct arena *arena, const struct binary *binary,
                                       const char *name)
{
    uint64_t address;
    size_t size = 0;
    const char *text = symbols_find(binary, name, &address)
                           ? (const char *)binary_bytes_at(binary, address, &size)
                           : NULL;
    return text ? release_in(arena, text, strnlen(text, size), RELEASE_REACH) : NULL;
}

/* A compiler lays a format's arguments out just after it. */
static const struct family *take_family(struct arena *arena, struct bytes constants,
                                        const struct family *families, size_t count,
                                        struct mpi_software *software)
{
    for (const struct family *family = families; family < families + count; family++) {
        const char *mark = find(constants, family->mark);
        if (!mark)
            continue;
        software->family = family->name;
        if (family->release_follows)
            software->release =
                release_in(arena, mark, constants.start + constants.size - mark, RELEASE_REACH);
        return family;
    }
    return NULL;
}

/* A client of each protocol is built in, linked, or opened by name. */
static void take_protocols(struct arena *arena, const struct binary *binary, struct bytes constants,
                           struct mpi_software *library)
{
    static const struct {
        const char *protocol, *function, *command;
    } clients[] = {{PMI_1, "PMI_Init", "get_my_kvsname"},
                   {PMI_2, "PMI2_Init", "fullinit"},
                   {PMI_X, "PMIx_Init", NULL}};
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        if (dynamic_imports(&dynamic, clients[i].function) ||
            (clients[i].command && find(constants, clients[i].command)))
            vec_add(arena, &library->protocols, clients[i].protocol);
}

static void identify_mpich(struct arena *arena, const struct binary *binary,
                           struct mpi_software *library)
{
    struct bytes constants = constants_of(binary);
    const struct family *family =
        take_family(arena, constants, libraries, COUNT_OF(libraries), library);
    library->abi = ABI_MPICH;
    take_protocols(arena, binary, constants, library);
    if (!family || family->release_follows)
        return;
    library->release = release_in_variable(arena, binary, "MPII_Version_string");
    if (!library->release) /* its name before MPICH 3.3 */
        library->release = release_in_variable(arena, binary, "MPIR_Version_string");
}

static void identify_open_mpi(struct arena *arena, const struct binary *binary,
                              struct mpi_software *library)
{
    library->family = OPEN_MPI_NAME;
    library->abi = ABI_OPEN_MPI;
    library->release = release_in_variable(arena, binary, "ompi_version_string");
    if (library->release && !text_starts(library->release, "1."))
        vec_add(arena, &library->protocols, PMI_X);
}

struct mpi_software mpi_identify_library(struct arena *arena, const struct root *root,
                                         const char *path)
{
    AUTO_BINARY(binary);
    struct mpi_software library = {.path = path};
    if (!binary_open(&binary, path, root) || !symbols_find(&binary, "PMPI_Init", NULL))
        return (struct mpi_software){0};
    if (symbols_find(&binary, "ompi_mpi_comm_world", NULL))
        identify_open_mpi(arena, &binary, &library);
    else if (symbols_find(&binary, "MPIR_Dup_fn", NULL))
        identify_mpich(arena, &binary, &library);
    return library;
}

static const char *orte_release(struct arena *arena, const struct root *root, const char *path)
{
    AUTO_BINARY(binary);
    return known_object_is(path, KNOWN_ORTE) && binary_open(&binary, path, root)
               ? release_in_variable(arena, &binary, "orte_version_string")
               : NULL;
}

struct mpi_software mpi_identify_launcher(struct arena *arena, const struct root *root,
                                          const char *path, const struct strings *objects)
{
    AUTO_BINARY(binary);
    struct mpi_software launcher = {.path = path};
    vec_each (object, objects)
        if ((launcher.release = orte_release(arena, root, *object))) {
            launcher.family = OPEN_MPI_NAME;
            return launcher;
        }
    /* Hydra's proxy does not say what it is. */
    if (known_object_is(path, KNOWN_HYDRA_PROXY))
        path = path_from(arena, path_folder(arena, path), "mpiexec.hydra");
    if (binary_open(&binary, path, root))
        take_family(arena, constants_of(&binary), launchers, COUNT_OF(launchers), &launcher);
    return launcher;
}

/* /usr/bin/mpirun may be a link to either family's. Nobody else's program is offered. */
static bool is_launcher_for(struct arena *arena, const struct root *root, const char *path,
                            const struct mpi_software *library)
{
    struct stat own, candidate;
    const char *real = root_real_path(arena, root, path);
    return real && (strstr(path_base(real), "hydra") != NULL) == (library->abi == ABI_MPICH) &&
           !root_access(root, path, X_OK) && !root_stat(root, path, &candidate) &&
           !root_stat(root, library->path, &own) && candidate.st_uid == own.st_uid;
}

const char *mpi_launcher_beside(struct arena *arena, const struct root *root,
                                const struct mpi_software *library)
{
    const char *real = library->abi ? root_real_path(arena, root, library->path) : NULL;
    if (!real)
        return NULL;
    /* PREFIX/lib, or one below it: lib/x86_64-linux-gnu, lib/release. */
    const char *prefix = path_folder(arena, path_folder(arena, real));
    if (text_equal(path_base(prefix), "lib"))
        prefix = path_folder(arena, prefix);
    for (const char *const *name = known_launcher_names; *name; name++) {
        const char *path = arena_printf(arena, "%s/bin/%s", prefix, *name);
        if (is_launcher_for(arena, root, path, library))
            return path;
    }
    return NULL;
}
