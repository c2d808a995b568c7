/* A program, library or loader, read through its segments as the loader model does. */
#include "elf/export_index.h"
#include "elf/image.h"
#include "elf_sections.h"
#include "harness.h"
#include "ldso/loader.h"

static void walk_exports(struct arena *arena, const struct dynamic *dynamic,
                         const struct versions *versions)
{
    GElf_Sym symbol;
    struct linkage linkage = linkage_open(dynamic);
    for (size_t i = linkage.first; i < linkage.end; i++) {
        const struct version *version =
            versions_at(versions, linkage_version(&linkage, i) & ~VERSION_HIDDEN);
        fuzz_use_text(version ? version->name : NULL);
        fuzz_use_text(linkage_export(&linkage, i, &symbol));
        fuzz_require(linkage_hash(&linkage, i) & 1, "a hash has its lowest bit set");
    }
    struct export_index index = export_index_open(arena, dynamic);
    for (size_t i = 0; i < index.count; i++) {
        const char *name = export_index_at(&index, i, &symbol);
        if (name)
            export_index_find(arena, &index, export_index_name(name), &symbol);
    }
}

static void walk_imports(const struct dynamic *dynamic, const struct versions *versions)
{
    GElf_Sym symbol;
    struct relocations walk = {.dynamic = dynamic};
    for (struct dynamic_relocation relocation; relocations_next(&walk, &relocation);)
        fuzz_use_text(dynamic_symbol(dynamic, relocation.symbol, &symbol));
    vec_each (version, &versions->needed) {
        fuzz_use_text(version->file);
        versions_define(versions, version->name);
    }
}

static void examine(const char *path)
{
    SCRATCH_ARENA(arena);
    AUTO_FILE_CACHE(files, &arena);
    struct library *library = file_cache_get(&files, path);
    const struct dynamic *dynamic = file_cache_tables(&files, library);
    const struct binary *binary = dynamic->binary;
    struct image image;
    struct traits traits;
    uint64_t size;
    fuzz_use_text(library->as_library.detail);
    layout_of_unmapped(NULL, path, &(struct layout){0});
    if (!binary->elf)
        return;
    image_describe(&arena, binary, &image, &traits);
    walk_exports(&arena, dynamic, &library->versions);
    walk_imports(dynamic, &library->versions);
    linkage_own_symbol(binary, "main");
    fuzz_use_text(linkage_largest_data(binary, &size));
    examine_sections(&arena, binary, path);
    /* Reading a loader reads the system's cache too, which is slow. */
    if (image.kind == IMAGE_LOADER)
        fuzz_use_text(loader_read(&files, path, arch_native(), NULL, NULL)->lib_token);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_elf_both_ways(examine, fuzz_file(0, bytes, size));
    return 0;
}
