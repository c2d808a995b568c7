/* Reads hash tables, version indexes, relocations and the full symbol table. */
#include "elf/linkage.h"

#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"

static uint32_t word_at(const unsigned char *words, size_t index)
{
    uint32_t word;
    memcpy(&word, words + index * sizeof word, sizeof word);
    return word;
}

static const unsigned char *table(const struct dynamic *dynamic, int64_t tag, size_t *size)
{
    uint64_t address;
    *size = 0;
    return dynamic_find(dynamic, tag, &address) ? binary_bytes_at(dynamic->binary, address, size)
                                                : NULL;
}

/* The table does not say how many symbols it has: they end with the chain of its last bucket. */
static void open_gnu_hash(struct linkage *linkage, const unsigned char *words, size_t count)
{
    size_t buckets = 4 + word_at(words, 2) * (linkage->dynamic->binary->word_size / 4);
    size_t chains = buckets + word_at(words, 0), first = word_at(words, 1), last = 0;
    if (chains >= count)
        return;
    for (size_t i = buckets; i < chains; i++)
        last = MAX(last, word_at(words, i));
    if (!last || last < first || last - first >= count - chains)
        return;
    linkage->hashes = words + 4 * chains;
    linkage->buckets = words + 4 * buckets;
    linkage->bucket_count = chains - buckets;
    while (last - first + 1 < count - chains && !(word_at(linkage->hashes, last - first) & 1))
        last++;
    linkage->first = first;
    linkage->end = last + 1;
}

struct linkage linkage_open(const struct dynamic *dynamic)
{
    size_t size;
    struct linkage linkage = {.dynamic = dynamic, .versions = table(dynamic, DT_VERSYM, &size)};
    linkage.version_count = size / sizeof(uint16_t);
    const unsigned char *words = table(dynamic, DT_GNU_HASH, &size);
    if (words && size >= 16)
        open_gnu_hash(&linkage, words, size / 4);
    else if ((words = table(dynamic, DT_HASH, &size)) && size >= 8)
        linkage.end = MIN(word_at(words, 1), size / 4);
    return linkage;
}

uint32_t linkage_hash(const struct linkage *linkage, size_t index)
{
    GElf_Sym symbol;
    if (linkage->hashes)
        return word_at(linkage->hashes, index - linkage->first) | 1;
    const char *name = dynamic_symbol(linkage->dynamic, index, &symbol);
    return map_hash(name ? name : "") | 1;
}

size_t linkage_chain_start(const struct linkage *linkage, uint32_t hash)
{
    size_t index = word_at(linkage->buckets, hash % (uint32_t)linkage->bucket_count);
    return index && index >= linkage->first ? index : linkage->end;
}

size_t linkage_chain_next(const struct linkage *linkage, size_t index)
{
    return word_at(linkage->hashes, index - linkage->first) & 1 ? linkage->end : index + 1;
}

unsigned linkage_version(const struct linkage *linkage, size_t index)
{
    uint16_t version = VER_NDX_GLOBAL;
    if (index < linkage->version_count)
        memcpy(&version, linkage->versions + index * sizeof version, sizeof version);
    return version;
}

const char *linkage_export(const struct linkage *linkage, size_t index, GElf_Sym *symbol)
{
    const char *name = dynamic_symbol(linkage->dynamic, index, symbol);
    if (!name || symbol->st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return NULL;
    int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);
    bool has_value = symbol->st_value || symbol->st_shndx == SHN_ABS || type == STT_TLS;
    bool visible = visibility == STV_DEFAULT || visibility == STV_PROTECTED;
    return has_value && visible && type != STT_SECTION && type != STT_FILE ? name : NULL;
}

static const struct relocation_table {
    int64_t address, size, relative_count;
} relocation_tables[] = {
    {DT_RELA, DT_RELASZ, DT_RELACOUNT},
    {DT_REL, DT_RELSZ, DT_RELCOUNT},
    {DT_JMPREL, DT_PLTRELSZ, DT_NULL},
};

static void open_relocations(struct relocations *walk, const struct relocation_table *tags)
{
    size_t size;
    const struct dynamic *dynamic = walk->dynamic;
    uint64_t form =
        tags->address == DT_JMPREL ? dynamic_value(dynamic, DT_PLTREL) : (uint64_t)tags->address;
    walk->entry_size = (form == DT_RELA ? 3 : 2) * dynamic->binary->word_size;
    walk->next = table(dynamic, tags->address, &size);
    walk->left = MIN(size, dynamic_value(dynamic, tags->size)) / walk->entry_size;
    size_t relative = MIN(walk->left, dynamic_value(dynamic, tags->relative_count));
    if (relative) {
        walk->next += relative * walk->entry_size;
        walk->left -= relative;
    }
}

bool relocations_next(struct relocations *walk, struct dynamic_relocation *relocation)
{
    while (!walk->left || !walk->next) {
        if (walk->table == COUNT_OF(relocation_tables))
            return false;
        open_relocations(walk, &relocation_tables[walk->table++]);
    }
    uint64_t info = 0;
    size_t word = walk->dynamic->binary->word_size;
    memcpy(&info, walk->next + word, word);
    *relocation = (struct dynamic_relocation){
        .type = word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info),
        .symbol = word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info),
        .in_plt = relocation_tables[walk->table - 1].address == DT_JMPREL,
    };
    walk->next += walk->entry_size;
    walk->left--;
    return true;
}

static Elf_Data *full_table(const struct binary *binary, const char *section, GElf_Shdr *header)
{
    return elf_getdata(binary_section(binary, section, header), NULL);
}

enum own_symbol linkage_own_symbol(const struct binary *binary, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *symbols = full_table(binary, ".symtab", &header);
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_FILE &&
            text_equal(elf_strptr(binary->elf, header.sh_link, symbol.st_name), name))
            return OWN_DEFINED;
    return symbols ? OWN_ABSENT : OWN_UNKNOWN;
}

const char *linkage_largest_data(const struct binary *binary, uint64_t *size)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    const char *name = NULL;
    Elf_Data *symbols = full_table(binary, ".symtab", &header);
    symbols = symbols ? symbols : full_table(binary, ".dynsym", &header);
    *size = 0;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > *size) {
            name = elf_strptr(binary->elf, header.sh_link, symbol.st_name);
            *size = symbol.st_size;
        }
    }
    return name;
}
