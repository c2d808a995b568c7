/* Runs at every exec, so it reads headers and imports only, unless something is odd. */
#include "elf/image.h"

#include "arch/arch.h"
#include "base/text.h"
#include "elf/symbols.h"

static enum image_kind kind_without_interpreter(const struct dynamic *dynamic)
{
    const struct binary *binary = dynamic->binary;
    if (binary->header.e_type == ET_REL)
        return IMAGE_OBJECT_FILE;
    if (binary->header.e_type != ET_DYN)
        return binary->header.e_type == ET_EXEC ? IMAGE_STATIC : IMAGE_UNKNOWN;
    if (dynamic_find(dynamic, DT_NEEDED, NULL))
        return IMAGE_LIBRARY;
    /* Older linkers do not set DF_1_PIE, but only a program gets DT_DEBUG. */
    if (dynamic_value(dynamic, DT_FLAGS_1) & DF_1_PIE || dynamic_find(dynamic, DT_DEBUG, NULL))
        return IMAGE_STATIC;
    if (symbols_find(binary, "_dl_debug_state", NULL) || symbols_find(binary, "_rtld_global", NULL))
        return IMAGE_LOADER;
    return dynamic->entries ? IMAGE_LIBRARY : IMAGE_UNKNOWN;
}

static bool is_native_glibc_loader(const struct root *root, const char *path)
{
    AUTO_BINARY(loader);
    struct dynamic dynamic;
    const char *soname = path_base(arch_native()->loader);
    return text_equal(path_base(path), soname) ||
           (binary_open(&loader, path, root) && dynamic_open(&dynamic, &loader) &&
            text_equal(dynamic_string(&dynamic, DT_SONAME), soname));
}

static void find_traits(const struct dynamic *dynamic, const struct image *image,
                        struct traits *traits)
{
    GElf_Shdr header;
    *traits = (struct traits){
        .uses_native_glibc = image->interpreter && dynamic->binary->arch == arch_native() &&
                             is_native_glibc_loader(dynamic->binary->root, image->interpreter),
        .starts_through_libc = dynamic_imports(dynamic, "__libc_start_main"),
        .is_go = binary_section(dynamic->binary, ".gopclntab", &header),
        .uses_ptrace = dynamic_imports(dynamic, "ptrace"),
    };
}

struct image image_of(struct arena *arena, const struct dynamic *dynamic)
{
    const struct binary *binary = dynamic->binary;
    GElf_Shdr header;
    struct image image = {
        .bits = 8 * (int)binary->word_size,
        .interpreter = arena_strdup(arena, binary_interpreter(binary)),
        .soname = arena_strdup(arena, dynamic_string(dynamic, DT_SONAME)),
        .entry = binary->header.e_entry,
        .has_device_code = binary_section(binary, ".nv_fatbin", &header) != NULL,
    };
    image.kind = image.interpreter ? IMAGE_DYNAMIC : kind_without_interpreter(dynamic);
    return image;
}

void image_describe(struct arena *arena, const struct binary *binary, struct image *image,
                    struct traits *traits)
{
    struct dynamic dynamic;
    dynamic_open(&dynamic, binary);
    *image = image_of(arena, &dynamic);
    if (image->kind == IMAGE_LIBRARY || image->kind == IMAGE_OBJECT_FILE)
        image->defines_main = symbols_find(binary, "main", NULL);
    if (traits)
        find_traits(&dynamic, image, traits);
}
