/* Looks for the marks of classic ICC, and for calls that take cuDoubleComplex by value. */
#include "linkmodes/legacy.h"

#include <string.h>
#include <sys/param.h>

#include "arch/instruction.h"
#include "base/root_file.h"
#include "base/text.h"
#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "linkmodes/build.h"
#include "model/known_object.h"

#define PREFIX "cublasZ"

/* The calls of cublas.h that take a cuDoubleComplex by value. No _v2 call does. */
static const char *const routines[] = {"scal", "axpy",  "rot",   "rotg", "gemv", "gbmv", "hemv",
                                       "hbmv", "hpmv",  "geru",  "gerc", "her2", "hpr2", "gemm",
                                       "syrk", "syr2k", "her2k", "symm", "hemm", "trsm", "trmm"};

/* The routines that a static cuBLAS brought into the file. */
struct linked {
    uint64_t addresses[COUNT_OF(routines)], lowest; /* 0 if absent */
    bool called[COUNT_OF(routines)];
};

/* Without -sox, classic ICC signs only its debug information; but it makes main call into libirc.
 * So does ifort, whose programs have MAIN__, and so can icx, which always signs. */
static const char *classic_compiler(struct arena *arena, const struct binary *binary, bool thorough)
{
    static const char entry[] = "__intel_new_feature_proc_init";
    struct strings compilers = build_compilers(arena, binary);
    struct dynamic dynamic;
    vec_each (compiler, &compilers)
        if (text_starts(*compiler, "Intel(R) C") && !strstr(*compiler, "oneAPI"))
            return *compiler;
    if (!thorough || strstr(strings_join(arena, &compilers, " "), "Intel(R) "))
        return NULL;
    const char *producer = build_string_in(arena, binary, ".debug_str", "Intel(R) C");
    if (producer && strstr(producer, " Compiler "))
        return producer;
    dynamic_open(&dynamic, binary);
    bool calls_libirc = symbols_find(binary, entry, NULL) || dynamic_imports(&dynamic, entry);
    return calls_libirc && !symbols_find(binary, "MAIN__", NULL) ? "Intel's start-up code" : NULL;
}

static bool note_routine(const char *name, const GElf_Sym *symbol, void *context)
{
    struct linked *linked = context;
    if (symbol->st_shndx == SHN_UNDEF || !text_starts(name, PREFIX))
        return false;
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        if (text_equal(name + strlen(PREFIX), routines[i])) {
            linked->addresses[i] = symbol->st_value;
            linked->lowest =
                linked->lowest ? MIN(linked->lowest, symbol->st_value) : symbol->st_value;
        }
    return false;
}

static void note_calls(const struct binary *binary, const struct extent *function,
                       struct linked *linked)
{
    struct instruction it;
    struct code code = {.address = function->start};
    code.bytes = binary_bytes_at(binary, function->start, &code.size);
    while (code.bytes && code.address < function->end &&
           instruction_decode(binary->arch, &code, &it)) {
        bool direct = (it.action == ACTION_CALL || it.action == ACTION_JUMP) &&
                      it.source.kind == OPERAND_CONSTANT && it.source.number;
        for (size_t i = 0; direct && i < COUNT_OF(routines); i++)
            linked->called[i] |= it.source.number == linked->addresses[i];
        code = (struct code){code.bytes + it.size, code.size - it.size, code.address + it.size};
    }
}

/* An archive's member brings routines that nothing uses, so only a call counts. The linker puts
 * callers before the archive, which spares reading most of cuBLAS. */
static struct linked linked_routines(const struct binary *binary)
{
    SCRATCH_ARENA(scratch);
    struct linked linked = {0};
    symbols_each(binary, note_routine, &linked);
    struct extents functions = linked.lowest ? functions_of(&scratch, binary) : (struct extents){0};
    vec_each (function, &functions)
        if (function->start < linked.lowest)
            note_calls(binary, function, &linked);
    return linked;
}

static struct strings legacy_calls(struct arena *arena, const struct binary *binary)
{
    struct strings calls = {0};
    struct dynamic dynamic;
    struct linked linked = linked_routines(binary);
    dynamic_open(&dynamic, binary);
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        const char *name = arena_printf(arena, PREFIX "%s", routines[i]);
        if (linked.called[i] || dynamic_imports(&dynamic, name))
            vec_add(arena, &calls, name);
    }
    return calls;
}

/* Frameworks have many names with that prefix, but all with _v2 or another ending. */
static bool names_routine(const struct binary *binary, const char *table)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(binary_section(binary, table, &header), NULL);
    const char *at = data ? data->d_buf : NULL, *end = at ? at + data->d_size : NULL;
    while (at && (at = memmem(at, end - at, PREFIX, strlen(PREFIX)))) {
        at += strlen(PREFIX);
        for (size_t i = 0; i < COUNT_OF(routines); i++) {
            size_t length = strlen(routines[i]);
            if ((size_t)(end - at) > length && !memcmp(at, routines[i], length) &&
                (!at[length] || at[length] == '@'))
                return true;
        }
    }
    return false;
}

/* This runs for healthy programs too, so a cheap look at a string table comes first. */
static void examine_caller(struct arena *arena, struct process *process, const char *path,
                           const char *table)
{
    AUTO_BINARY(binary);
    SCRATCH_ARENA(scratch);
    if (known_object_is(path, KNOWN_CUDA) || !binary_open(&binary, path, process->root) ||
        !((table && names_routine(&binary, table)) || classic_compiler(&scratch, &binary, false)))
        return;
    struct legacy_caller caller = {path, .compiler = classic_compiler(arena, &binary, true)};
    if (caller.compiler && (caller.calls = legacy_calls(arena, &binary)).count)
        vec_add(arena, &process->build.legacy_callers, caller);
}

/* What dlopen was asked for is loaded first and initialised last, so this finds the first object
 * that came with cuBLAS. Earlier ones are not linked to it, and a framework has a hundred. */
static const struct object *first_to_come_with(const struct process *process,
                                               const struct object *cublas)
{
    const struct object *first = process->objects.at;
    while (cublas->opened_later && first->init_order < cublas->init_order)
        first++;
    return first;
}

void legacy_find_callers(struct arena *arena, struct process *process)
{
    const struct object *shared = process_first_known(process, KNOWN_CUBLAS);
    bool may_be_static = process->image.has_device_code;
    examine_caller(arena, process, process->path,
                   shared          ? ".dynstr"
                   : may_be_static ? ".strtab"
                                   : NULL);
    if (!shared)
        return;
    const struct object *first = first_to_come_with(process, shared);
    vec_each (object, &process->objects)
        if (object >= first && !root_same_file(process->root, object->path, process->path))
            examine_caller(arena, process, object->path, ".dynstr");
}
