/* Walks sections, which static programs have too. */
#include "elf/symbols.h"

#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "base/text.h"

enum { START_CODE_SIZE = 96 };

bool symbols_each(const struct binary *binary,
                  bool (*visit)(const char *name, const GElf_Sym *symbol, void *context),
                  void *context)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF && visit(name, &symbol, context))
                return true;
        }
    }
    return false;
}

struct search {
    const char *name;
    uint64_t address;
};

static bool match_name(const char *name, const GElf_Sym *symbol, void *context)
{
    struct search *search = context;
    search->address = symbol->st_value;
    return text_equal(name, search->name);
}

bool symbols_find(const struct binary *binary, const char *name, uint64_t *address)
{
    struct search search = {name, 0};
    bool found = symbols_each(binary, match_name, &search);
    if (found && address)
        *address = search.address;
    return found;
}

static uint64_t word_in_file(const struct binary *binary, uint64_t address)
{
    size_t size;
    uint64_t word = 0;
    const unsigned char *bytes = binary_bytes_at(binary, address, &size);
    if (size >= binary->word_size)
        memcpy(&word, bytes, binary->word_size);
    return word;
}

static bool relocation_at(const struct binary *binary, const GElf_Shdr *header, Elf_Data *data,
                          int index, struct relocation *relocation)
{
    GElf_Rela entry;
    GElf_Rel plain;
    if (header->sh_type == SHT_REL && gelf_getrel(data, index, &plain))
        entry = (GElf_Rela){plain.r_offset, plain.r_info, word_in_file(binary, plain.r_offset)};
    else if (!gelf_getrela(data, index, &entry))
        return false;
    *relocation =
        (struct relocation){GELF_R_TYPE(entry.r_info), entry.r_offset, entry.r_addend, NULL};
    GElf_Shdr table_header;
    GElf_Sym symbol;
    Elf_Scn *table = GELF_R_SYM(entry.r_info) ? elf_getscn(binary->elf, header->sh_link) : NULL;
    if (gelf_getshdr(table, &table_header) &&
        gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(entry.r_info), &symbol))
        relocation->symbol = elf_strptr(binary->elf, table_header.sh_link, symbol.st_name);
    return true;
}

bool relocations_each(const struct binary *binary,
                      bool (*visit)(const struct relocation *relocation, void *context),
                      void *context)
{
    GElf_Shdr header;
    struct relocation relocation;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; relocation_at(binary, &header, data, i, &relocation); i++)
            if (visit(&relocation, context))
                return true;
    }
    return false;
}

struct collection {
    struct arena *arena;
    struct extents functions;
};

static bool collect_function(const char *name, const GElf_Sym *symbol, void *context)
{
    (void)name;
    struct collection *found = context;
    if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size)
        vec_add(found->arena, &found->functions,
                {symbol->st_value, symbol->st_value + symbol->st_size});
    return false;
}

/* Compilers write an FDE's range as two 32-bit numbers, the first relative to itself. */
static void collect_unwind_entries(const struct binary *binary, struct collection *found)
{
    GElf_Shdr header;
    Dwarf_CFI_Entry entry;
    Elf_Data *data = elf_rawdata(binary_section(binary, ".eh_frame", &header), NULL);
    if (!data || !data->d_buf)
        return;
    for (Dwarf_Off at = 0;
         dwarf_next_cfi(binary->header.e_ident, data, true, at, &at, &entry) == 0;) {
        int32_t range[2];
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof range)
            continue;
        memcpy(range, entry.fde.start, sizeof range);
        uint64_t start =
            header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf) + range[0];
        vec_add(found->arena, &found->functions, {start, start + (uint32_t)range[1]});
    }
}

static int by_start(const void *a, const void *b)
{
    const struct extent *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

struct extents functions_of(struct arena *arena, const struct binary *binary)
{
    struct collection found = {.arena = arena};
    collect_unwind_entries(binary, &found);
    symbols_each(binary, collect_function, &found);
    if (found.functions.count)
        qsort(found.functions.at, found.functions.count, sizeof *found.functions.at, by_start);
    return found.functions;
}

static int locate(const void *address, const void *candidate)
{
    const struct extent *function = candidate;
    return *(const uint64_t *)address < function->start
               ? -1
               : *(const uint64_t *)address >= function->end;
}

const struct extent *function_at(const struct extents *functions, uint64_t address)
{
    return functions->count
               ? bsearch(&address, functions->at, functions->count, sizeof *functions->at, locate)
               : NULL;
}

static bool take_addend(const struct relocation *relocation, void *context)
{
    uint64_t *address = context;
    if (relocation->offset != *address)
        return false;
    *address = relocation->addend;
    return true;
}

bool function_main(const struct binary *binary, uint64_t *address)
{
    if (symbols_find(binary, "main.main", address) || symbols_find(binary, "main", address))
        return true;
    bool indirect;
    struct code entry = {.address = binary->header.e_entry};
    entry.bytes = binary_bytes_at(binary, entry.address, &entry.size);
    entry.size = MIN(entry.size, START_CODE_SIZE);
    if (!binary->arch || !binary->arch->find_main ||
        !binary->arch->find_main(&entry, address, &indirect))
        return false;
    if (indirect && !relocations_each(binary, take_addend, address))
        *address = word_in_file(binary, *address);
    return *address && binary_bytes_at(binary, *address, &entry.size);
}
