/* Gets between a program and libcuda by giving the loader an edited copy of libcuda's symbol table.
 * Linking, lazy binding and dlsym then all find the stubs. No name appears that was not there, and
 * a program without CUDA pays nothing. */
#include <dlfcn.h>
#include <sys/mman.h>

#include "driver.h"

/* Where the functions that have stubs lie. */
static uintptr_t lowest = UINTPTR_MAX, highest;

static bool is_called(const struct loaded *object, const char *stem)
{
    const ElfW(Dyn) *soname = loader_entry(object, DT_SONAME);
    const char *name = object->map.l_name, *strings = loader_table(object, DT_STRTAB);
    for (const char *letter = name; *letter; letter++)
        if (*letter == '/')
            name = letter + 1;
    return text_after(name, stem) || (soname && text_after(strings + soname->d_un.d_val, stem));
}

static void redirect(const struct loaded *object, ElfW(Sym) *symbol, bool is_runtime)
{
    const char *name = (const char *)loader_table(object, DT_STRTAB) + symbol->st_name;
    uintptr_t real = object->map.l_addr + symbol->st_value;
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
        !entries_wants(name, is_runtime))
        return;
    uintptr_t stub = entries_wrap(real, name, false);
    struct entry *entry = entries_of_stub(stub);
    if (entry)
        entry->symbol = name;
    symbol->st_value = stub - object->map.l_addr;
    lowest = real < lowest ? real : lowest;
    highest = real > highest ? real : highest;
}

static void take_over_symbols(struct loaded *object, bool is_runtime)
{
    const ElfW(Sym) *original = loader_table(object, DT_SYMTAB);
    size_t count = loader_symbol_count(object);
    ElfW(Dyn) *entry = NULL;
    if (!count || !object->info[DT_SYMTAB] ||
        !map_once(&entry, sizeof *entry + count * sizeof *original))
        return;
    ElfW(Sym) *copy = memcpy(entry + 1, original, count * sizeof *original);
    for (size_t i = 0; i < count; i++)
        redirect(object, &copy[i], is_runtime);
    /* The entry may or may not include the load address. */
    *entry = *object->info[DT_SYMTAB];
    entry->d_un.d_ptr += (uintptr_t)copy - (uintptr_t)original;
    __atomic_store_n(&object->info[DT_SYMTAB], entry, __ATOMIC_RELEASE);
}

void driver_notice(struct loaded *object)
{
    if (!loader_knows(object))
        return;
    if (is_called(object, CUDA_DRIVER_STEM))
        take_over_symbols(object, false);
    else if (is_called(object, CUDA_RUNTIME_STEM))
        take_over_symbols(object, true);
}

/* How the loader left the page that holds `address`; 0 if that cannot be told. */
static int protection_at(const struct loaded *object, uintptr_t address)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)object->map.l_addr;
    if (readable_bytes((uintptr_t)header, SMALLEST_PAGE) < SMALLEST_PAGE ||
        !text_after((const char *)header->e_ident, ELFMAG) ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
        return 0;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
    int protection = 0;
    for (size_t i = 0; i < header->e_phnum; i++, segment++) {
        uintptr_t start = object->map.l_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & -stack_page_size()) &&
            address < (end & -stack_page_size()))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && address >= start &&
            address < end)
            protection = PROT_READ | PROT_WRITE;
    }
    return protection;
}

static void overwrite(const struct loaded *object, uintptr_t *slot, uintptr_t value)
{
    int protection = protection_at(object, (uintptr_t)slot);
    uintptr_t size = stack_page_size(), page = (uintptr_t)slot & -size;
    if (protection & PROT_WRITE) {
        *slot = value;
    } else if (protection && SYSCALL(mprotect, page, size, PROT_READ | PROT_WRITE) == 0) {
        *slot = value;
        SYSCALL(mprotect, page, size, protection);
    }
}

static void rebind(const struct loaded *object, long table_tag, long size_tag, size_t first)
{
    const ElfW(Rela) *table = loader_table(object, table_tag);
    const ElfW(Dyn) *size = loader_entry(object, size_tag);
    const ElfW(Sym) *symbols = loader_table(object, DT_SYMTAB);
    const char *strings = loader_table(object, DT_STRTAB);
    for (size_t i = first; table && size && i < size->d_un.d_val / sizeof *table; i++) {
        uintptr_t *slot = (uintptr_t *)(object->map.l_addr + table[i].r_offset);
        if (!relocation_holds_address(ELF64_R_TYPE(table[i].r_info)) || table[i].r_addend ||
            table[i].r_offset % sizeof *slot || *slot < lowest || *slot > highest)
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = strings + symbol->st_name;
        uintptr_t stub = symbol->st_shndx == SHN_UNDEF ? entries_find(*slot, name) : 0;
        if (stub)
            overwrite(object, slot, stub);
    }
}

void driver_rebind(void)
{
    EACH_OBJECT (object, highest ? loader_first_object() : NULL) {
        const ElfW(Dyn) *relative = loader_entry(object, DT_RELACOUNT);
        rebind(object, DT_RELA, DT_RELASZ, relative ? relative->d_un.d_val : 0);
        rebind(object, DT_JMPREL, DT_PLTRELSZ, 0);
    }
}

/* The loader looks for the real address in the edited table, which has the stub's. */
static void name_stub(const void *address, Dl_info *place)
{
    const struct entry *entry = entries_of_stub((uintptr_t)address);
    if (!entry || !entry->symbol)
        return;
    place->dli_sname = entry->symbol;
    place->dli_saddr = (void *)address;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/* Programs find the driver's file by asking where one of its functions lies. */
EXPORTED int dladdr(const void *address, Dl_info *place)
{
    const void *real = (const void *)entries_unwrap((uintptr_t)address);
    int found = ((int (*)(const void *, Dl_info *))hooks_next(HOOK_dladdr))(real, place);
    if (found)
        name_stub(address, place);
    return found;
}

EXPORTED int dladdr1(const void *address, Dl_info *place, void **more, int flags)
{
    const void *real = (const void *)entries_unwrap((uintptr_t)address);
    int found = ((int (*)(const void *, Dl_info *, void **, int))hooks_next(HOOK_dladdr1))(
        real, place, more, flags);
    if (found)
        name_stub(address, place);
    return found;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
