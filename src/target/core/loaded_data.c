/* A core has each mapping that was written to: the relocated data, and whatever patchelf has put
 * beside the dynamic section. */
#include "target/core/loaded_data.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "target/module.h"
#include "target/source.h"

enum { NAMES_COMPARED = 256 << 10, POINTERS_COMPARED = 512, POINTERS_NEEDED = 64 };

enum agreement loaded_names_agree(const struct core_file *file, const struct dynamic *dynamic,
                                  uint64_t bias)
{
    char bytes[MEMORY_PAGE];
    uint64_t start = bias + dynamic_value(dynamic, DT_STRTAB);
    for (size_t done = 0, size; done < dynamic->strings_size; done += size) {
        size = MIN(dynamic->strings_size - done, MEMORY_PAGE - (start + done) % MEMORY_PAGE);
        if (done > NAMES_COMPARED || !core_file_read_memory(file, start + done, bytes, size))
            return AGREEMENT_UNKNOWN;
        if (memcmp(bytes, dynamic->strings + done, size) != 0)
            return AGREEMENT_NONE;
    }
    return dynamic->strings_size ? AGREEMENT_FULL : AGREEMENT_UNKNOWN;
}

/* The relative relocations come first. Outside PT_GNU_RELRO the program may have set a pointer. */
bool loaded_pointers_agree(const struct core_file *file, const struct dynamic *dynamic,
                           uint64_t bias)
{
    const struct binary *binary = dynamic->binary;
    GElf_Phdr segment;
    GElf_Rela relocation;
    struct extent fixed = {0};
    if (binary_segment(binary, PT_GNU_RELRO, &segment))
        fixed = (struct extent){segment.p_vaddr, segment.p_vaddr + segment.p_memsz};
    size_t count = MIN(dynamic_value(dynamic, DT_RELACOUNT), INT_MAX), agreeing = 0;
    Elf_Data *table = binary_table_at(binary, dynamic_value(dynamic, DT_RELA),
                                      dynamic_value(dynamic, DT_RELASZ), ELF_T_RELA);
    for (size_t i = 0; i < count && gelf_getrela(table, (int)i, &relocation);
         i += count / POINTERS_COMPARED + 1) {
        uint64_t pointer = 0;
        if (!core_file_read_memory(file, bias + relocation.r_offset, &pointer, binary->word_size))
            continue;
        if (pointer == bias + relocation.r_addend)
            agreeing++;
        else if (extent_holds(fixed, relocation.r_offset))
            return false;
    }
    return agreeing >= POINTERS_NEEDED;
}
