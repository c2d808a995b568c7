/* libdw, one file at a time. */
#include "elf/debug.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "elf/debug_link.h"

/* These keep libdw's debuginfod client out of the static link, which cannot have its dlopen. No
 * build calls the client: see debug_link.h. */
int __libdwfl_debuginfod_find_executable(void)
{
    return -1;
}

int __libdwfl_debuginfod_find_debuginfo(void)
{
    return -1;
}

void __libdwfl_debuginfod_end(void)
{
}

static int take_excerpt(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr start,
                        char **path, Elf **elf)
{
    (void)module, (void)start;
    *path = strdup(name);
    *elf = *context;
    return -1;
}

/* At its link-time addresses, as dwfl_report_elf would place it. */
static Dwfl_Module *report_excerpt(struct debug_file *file, const char *path)
{
    AUTO_CLOSE int fd = file_open(path);
    Elf *elf = excerpt_open(&file->excerpt, fd, EXCERPT_NAMING);
    GElf_Phdr segment;
    Dwarf_Addr start = 0, end = 0;
    void **context;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        start = end ? start : segment.p_vaddr & -segment.p_align;
        end = segment.p_vaddr + segment.p_memsz;
    }
    Dwfl_Module *module = elf ? dwfl_report_module(file->session, path, start, end) : NULL;
    if (!dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL)) {
        elf_end(elf);
        return NULL;
    }
    *context = elf;
    /* From here on the session owns it. */
    return dwfl_module_getelf(module, &start) ? module : NULL;
}

static bool needs_excerpt(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && excerpt_is_needed(status.st_size);
}

/* libdw takes no excerpt of a separate debug file, so a large one stands in for the file itself. */
static const char *file_to_excerpt(struct arena *arena, const char *path)
{
    if (!path || !excerpt_is_needed(UINT64_MAX))
        return NULL;
    AUTO_CLOSE int fd = file_open(path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const char *separate = elf_kind(elf) == ELF_K_ELF ? debug_link_find(arena, elf, path) : NULL;
    elf_end(elf);
    if (needs_excerpt(separate))
        return separate;
    return needs_excerpt(path) ? path : NULL;
}

void debug_open(struct debug_file *file, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = take_excerpt,
                                             .find_debuginfo = debug_link_open,
                                             .section_address = dwfl_offline_section_address};
    SCRATCH_ARENA(scratch);
    const char *large = file_to_excerpt(&scratch, path);
    *file = (struct debug_file){.session = must_have(dwfl_begin(&callbacks))};
    file->module = large ? report_excerpt(file, large)
                         : dwfl_report_elf(file->session, path, path, -1, 0, true);
    dwfl_report_end(file->session, NULL, NULL);
}

void debug_close(struct debug_file *file)
{
    dwfl_end(file->session);
    excerpt_close(&file->excerpt);
    *file = (struct debug_file){0};
}

/* The table that libdw has chosen, if that is one section of a 64-bit file. */
static Elf_Data *chosen_symbols(const struct debug_file *file)
{
    Elf *elf = NULL;
    GElf_Sym symbol;
    GElf_Addr value;
    GElf_Shdr header;
    int count = dwfl_module_getsymtab(file->module);
    if (count < 2 ||
        !dwfl_module_getsym_info(file->module, count - 1, &symbol, &value, NULL, &elf, NULL) ||
        gelf_getclass(elf) != ELFCLASS64)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_size == count * sizeof symbol &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            return elf_getdata(section, NULL);
    return NULL;
}

/* libdw's search takes 200 instructions a symbol. It is needed only to choose among aliases. */
static const char *only_function_at(const struct debug_file *file, uint64_t address)
{
    Elf_Data *table = chosen_symbols(file);
    GElf_Sym symbol;
    GElf_Addr start;
    size_t found = 0;
    for (size_t i = 1; table && table->d_buf && i < table->d_size / sizeof symbol; i++) {
        memcpy(&symbol, (const char *)table->d_buf + i * sizeof symbol, sizeof symbol);
        if (address != symbol.st_value && address - symbol.st_value >= symbol.st_size)
            continue;
        if (found)
            return NULL;
        found = i;
    }
    const char *name =
        found ? dwfl_module_getsym_info(file->module, (int)found, &symbol, &start, NULL, NULL, NULL)
              : NULL;
    return name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                   symbol.st_shndx != SHN_UNDEF && address - start < symbol.st_size
               ? name
               : NULL;
}

const char *debug_symbol(const struct debug_file *file, uint64_t address)
{
    const char *only = only_function_at(file, address);
    if (only)
        return only;
    GElf_Off within;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(file->module, address, &within, &symbol, NULL, NULL, NULL);
    /* A label without a size may lie far before the address, in another function. */
    return name && *name && (symbol.st_size || GELF_ST_TYPE(symbol.st_info) == STT_FUNC) ? name
                                                                                         : NULL;
}

struct wanted {
    uint64_t address;
    const char *name;
};

static int by_address(const void *a, const void *b)
{
    uint64_t first = ((const struct wanted *)a)->address,
             second = ((const struct wanted *)b)->address;
    return (first > second) - (first < second);
}

void debug_symbols(const struct debug_file *file, size_t count, const uint64_t *addresses,
                   const char **names)
{
    SCRATCH_ARENA(scratch);
    struct wanted *sorted = arena_alloc(&scratch, count * sizeof *sorted), key, *found;
    for (size_t i = 0; i < count; i++)
        sorted[i].address = addresses[i];
    qsort(sorted, count, sizeof *sorted, by_address);
    for (int i = 1, total = dwfl_module_getsymtab(file->module); i < total; i++) {
        GElf_Sym symbol;
        GElf_Word section;
        key.name =
            dwfl_module_getsym_info(file->module, i, &symbol, &key.address, &section, NULL, NULL);
        if (!key.name || !*key.name || section == SHN_UNDEF ||
            (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
             GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
            continue;
        /* A resolver has two names: its own is the one to show. */
        found = bsearch(&key, sorted, count, sizeof *sorted, by_address);
        if (found && (!found->name || GELF_ST_TYPE(symbol.st_info) == STT_FUNC))
            found->name = key.name;
    }
    for (size_t i = 0; i < count; i++) {
        key.address = addresses[i];
        found = bsearch(&key, sorted, count, sizeof *sorted, by_address);
        names[i] = found ? found->name : NULL;
    }
}

/* clang writes no .debug_aranges, on which libdw's own look-up depends. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
        return true;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

static const char *function_name(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(entry);
}

/* Most entries are types and variables, and looking for their ranges is slow. */
static bool may_hold_code(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
           tag == DW_TAG_entry_point;
}

/* Descends to the address, and adds a frame for each inlined call on the way back out. */
static bool add_inlined_calls(struct arena *arena, Dwarf_Die *scope, uint64_t address,
                              Dwarf_Files *files, struct frames *frames, int depth)
{
    enum { DEPTH_LIMIT = 200 };
    Dwarf_Die child;
    if (depth > DEPTH_LIMIT || dwarf_child(scope, &child))
        return false;
    do {
        int tag = dwarf_tag(&child);
        bool holds = may_hold_code(tag) && dwarf_haspc(&child, address) > 0;
        bool may_nest = tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram;
        if (holds || may_nest)
            holds |= add_inlined_calls(arena, &child, address, files, frames, depth + 1);
        if (holds && tag == DW_TAG_inlined_subroutine) {
            frames->at[frames->count - 1].function = function_name(&child);
            frames->at[frames->count - 1].inlined = true;
            vec_add(arena, frames,
                    {.file = dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL, NULL),
                     .line = (int)number_of(&child, DW_AT_call_line)});
        }
        if (holds)
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

struct frames debug_source(struct arena *arena, const struct debug_file *file, uint64_t address)
{
    struct frames frames = {0};
    Dwarf_Addr bias;
    Dwarf_Die unit, split;
    Dwarf_Files *files;
    Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
    if (!dwarf || !find_unit(dwarf, address - bias, &unit))
        return frames;
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address - bias);
    struct frame *innermost = vec_push(arena, &frames);
    innermost->file = dwarf_linesrc(line, NULL, NULL);
    dwarf_lineno(line, &innermost->line);
    /* With -gsplit-dwarf the unit is a skeleton, and its functions are in a .dwo file. */
    uint8_t type = 0;
    dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (dwarf_getsrcfiles(&unit, &files, NULL) == 0)
        add_inlined_calls(arena, type == DW_UT_skeleton && split.addr ? &split : &unit,
                          address - bias, files, &frames, 0);
    return frames;
}

const char *debug_build_id(struct arena *arena, const struct debug_file *file)
{
    const unsigned char *bytes;
    GElf_Addr unused;
    int size = dwfl_module_getelf(file->module, &unused)
                   ? dwfl_module_build_id(file->module, &bytes, &unused)
                   : 0;
    return size > 0 ? text_hex(arena, bytes, size, "") : NULL;
}
