/* Reads the dynamic segment. */
#include "elf/dynamic.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

bool dynamic_open(struct dynamic *dynamic, const struct binary *binary)
{
    GElf_Phdr segment;
    uint64_t address;
    *dynamic = (struct dynamic){.binary = binary};
    if (binary_segment(binary, PT_DYNAMIC, &segment))
        dynamic->entries = binary_table_at(binary, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
    if (dynamic_find(dynamic, DT_STRTAB, &address)) {
        dynamic->strings = (const char *)binary_bytes_at(binary, address, &dynamic->strings_size);
        dynamic->strings_size = MIN(dynamic->strings_size, dynamic_value(dynamic, DT_STRSZ));
    }
    if (dynamic_find(dynamic, DT_SYMTAB, &address))
        dynamic->symbols = binary_table_at(binary, address, SIZE_MAX, ELF_T_SYM);
    return dynamic->entries != NULL;
}

static bool entry_at(const struct dynamic *dynamic, int index, GElf_Dyn *entry)
{
    return gelf_getdyn(dynamic->entries, index, entry) && entry->d_tag != DT_NULL;
}

bool dynamic_find(const struct dynamic *dynamic, int64_t tag, uint64_t *value)
{
    GElf_Dyn entry;
    bool found = false;
    /* The last one wins, as in the loader. */
    for (int i = 0; entry_at(dynamic, i, &entry); i++) {
        if (entry.d_tag == tag && value)
            *value = entry.d_un.d_val;
        found |= entry.d_tag == tag;
    }
    return found;
}

uint64_t dynamic_value(const struct dynamic *dynamic, int64_t tag)
{
    uint64_t value = 0;
    dynamic_find(dynamic, tag, &value);
    return value;
}

const char *dynamic_string_at(const struct dynamic *dynamic, uint64_t offset)
{
    if (offset >= dynamic->strings_size)
        return NULL;
    const char *text = dynamic->strings + offset;
    bool ends = !dynamic->strings[dynamic->strings_size - 1];
    return ends || memchr(text, 0, dynamic->strings_size - offset) ? text : NULL;
}

const char *dynamic_string(const struct dynamic *dynamic, int64_t tag)
{
    uint64_t offset;
    return dynamic_find(dynamic, tag, &offset) ? dynamic_string_at(dynamic, offset) : NULL;
}

struct strings dynamic_strings(struct arena *arena, const struct dynamic *dynamic, int64_t tag)
{
    struct strings strings = {0};
    GElf_Dyn entry;
    for (int i = 0; entry_at(dynamic, i, &entry); i++) {
        const char *text = entry.d_tag == tag ? dynamic_string_at(dynamic, entry.d_un.d_val) : NULL;
        if (text)
            vec_add(arena, &strings, arena_strdup(arena, text));
    }
    return strings;
}

const char *dynamic_symbol(const struct dynamic *dynamic, size_t index, GElf_Sym *symbol)
{
    if (index > INT32_MAX || !gelf_getsym(dynamic->symbols, (int)index, symbol))
        return NULL;
    const char *name = dynamic_string_at(dynamic, symbol->st_name);
    return name ? name : "";
}

static uint32_t second_word(const struct dynamic *dynamic, int64_t tag)
{
    uint64_t address;
    if (!dynamic_find(dynamic, tag, &address))
        return 0;
    const Elf_Data *words = binary_table_at(dynamic->binary, address, 8, ELF_T_WORD);
    return words && words->d_size == 8 ? ((const uint32_t *)words->d_buf)[1] : 0;
}

/* Imports come before the symbols that the GNU hash table covers. That table says 1 when it
 * covers none, and the count is then known only from the section header. */
static size_t imports_end(const struct dynamic *dynamic)
{
    GElf_Shdr header;
    size_t first_hashed = second_word(dynamic, DT_GNU_HASH);
    if (first_hashed > 1)
        return first_hashed;
    if (binary_section(dynamic->binary, ".dynsym", &header) && header.sh_entsize)
        return header.sh_size / header.sh_entsize;
    return second_word(dynamic, DT_HASH);
}

bool dynamic_imports(const struct dynamic *dynamic, const char *name)
{
    GElf_Sym symbol;
    const char *candidate;
    size_t end = imports_end(dynamic);
    for (size_t i = 1; i < end && (candidate = dynamic_symbol(dynamic, i, &symbol)); i++)
        if (symbol.st_shndx == SHN_UNDEF && text_equal(candidate, name))
            return true;
    return false;
}
