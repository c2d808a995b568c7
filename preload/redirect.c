/* Gets between a library's functions and their callers, by giving the loader an edited copy of the
 * library's symbol table. The auditor defines none of these names itself. So each lookup ends at
 * the definition where it would end without us, whatever its version, its scope and the preloads
 * before it, and only then gets the stub of that one definition. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

#include "auditor.h"

/* The originals of the edited symbols follow the others, where only dladdr looks. */
struct edited_table {
    ElfW(Dyn) symbols_entry, hash_entry;
    uint32_t bucket_count, symbol_count; /* the start of a DT_HASH table */
    ElfW(Sym) symbols[];
};

/* Where the functions that have stubs lie. */
static uintptr_t lowest = UINTPTR_MAX, highest;

static void edit(const struct loaded *object, struct edited_table *table, stub_finder *stub_for)
{
    const ElfW(Sym) *original = loader_table(object, DT_SYMTAB);
    const char *strings = loader_table(object, DT_STRTAB);
    for (size_t i = 0, count = table->symbol_count; i < count; i++) {
        const ElfW(Sym) *symbol = &original[i];
        uintptr_t real = object->map.l_addr + symbol->st_value;
        uintptr_t stub =
            loader_is_plain_function(symbol) ? stub_for(real, strings + symbol->st_name) : 0;
        table->symbols[i] = *symbol;
        if (!stub)
            continue;
        table->symbols[i].st_value = stub - object->map.l_addr;
        table->symbols[table->symbol_count++] = *symbol;
        lowest = real < lowest ? real : lowest;
        highest = real > highest ? real : highest;
    }
}

/* An entry may or may not include the load address, so this one is made like the loader's. */
static ElfW(Dyn) entry_for(const struct loaded *object, long tag, const void *table)
{
    uintptr_t distance = (uintptr_t)table - (uintptr_t)loader_table(object, DT_SYMTAB);
    return (ElfW(Dyn)){tag, {loader_entry(object, DT_SYMTAB)->d_un.d_ptr + distance}};
}

/* dladdr and backtrace_symbols walk the GNU hash table if l_info has one, and otherwise as many
 * symbols as DT_HASH counts. Lookups use the loader's own pointers into the hash tables. */
static void keep_addresses_named(struct loaded *object, struct edited_table *table)
{
    ElfW(Dyn) **gnu_hash = loader_info(object, DT_GNU_HASH);
    table->hash_entry = entry_for(object, DT_HASH, &table->bucket_count);
    __atomic_store_n(&object->info[DT_HASH], &table->hash_entry, __ATOMIC_RELEASE);
    if (gnu_hash)
        __atomic_store_n(gnu_hash, NULL, __ATOMIC_RELEASE);
}

bool redirect_definitions(struct loaded *object, stub_finder *stub_for)
{
    size_t count = loader_symbol_count(object);
    struct edited_table *table = NULL;
    if (!count || !loader_knows(object) ||
        object->info[DT_SYMTAB] != loader_entry(object, DT_SYMTAB) ||
        !map_once(&table, sizeof *table + 2 * count * sizeof *table->symbols))
        return false;
    table->symbol_count = count;
    edit(object, table, stub_for);
    table->symbols_entry = entry_for(object, DT_SYMTAB, table->symbols);
    __atomic_store_n(&object->info[DT_SYMTAB], &table->symbols_entry, __ATOMIC_RELEASE);
    keep_addresses_named(object, table);
    return true;
}

/* One object, while its references are being redirected. */
struct rebinding {
    const struct loaded *object;
    uintptr_t open_page; /* of its RELRO segment, which we have made writable; or 0 */
};

/* NULL if the library's ELF header is not at its load address. */
static const ElfW(Phdr) *relro_segment(const struct loaded *object)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)object->map.l_addr;
    if (readable_bytes((uintptr_t)header, SMALLEST_PAGE) < SMALLEST_PAGE ||
        !text_after((const char *)header->e_ident, ELFMAG) ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
        return NULL;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++, segment++)
        if (segment->p_type == PT_GNU_RELRO)
            return segment;
    return NULL;
}

/* It destroys the word if it can: the kernel stores the signal mask there. */
static bool can_overwrite(uintptr_t *word)
{
    return SYSCALL(rt_sigprocmask, SIG_BLOCK, 0, (long)word, sizeof *word) == 0;
}

static void close_page(struct rebinding *rebinding)
{
    if (rebinding->open_page)
        SYSCALL(mprotect, rebinding->open_page, stack_page_size(), PROT_READ);
    rebinding->open_page = 0;
}

/* One page at a time, as the segment may have thousands. */
static bool make_writable(struct rebinding *rebinding, uintptr_t *slot)
{
    uintptr_t page = (uintptr_t)slot & -stack_page_size();
    if (page == rebinding->open_page || can_overwrite(slot))
        return true;
    close_page(rebinding);
    const ElfW(Phdr) *segment = relro_segment(rebinding->object);
    uintptr_t address = (uintptr_t)slot - rebinding->object->map.l_addr;
    if (!segment || address - segment->p_vaddr >= segment->p_memsz ||
        SYSCALL(mprotect, page, stack_page_size(), PROT_READ | PROT_WRITE))
        return false;
    rebinding->open_page = page;
    return true;
}

bool redirect_word(const struct loaded *object, uintptr_t *word, uintptr_t value)
{
    struct rebinding rebinding = {.object = object};
    bool writable = make_writable(&rebinding, word);
    if (writable)
        *word = value;
    close_page(&rebinding);
    return writable;
}

static uintptr_t stub_for_reference(uintptr_t real, const char *name)
{
    uintptr_t stub = hooks_stub(real, name);
    return stub ? stub : driver_stub(real, name);
}

/* Only imports: a library's calls of its own functions are not the program's. */
static void rebind(struct rebinding *rebinding, long table_tag, long size_tag, size_t first)
{
    const struct loaded *object = rebinding->object;
    const ElfW(Rela) *table = loader_table(object, table_tag);
    const ElfW(Dyn) *size = loader_entry(object, size_tag);
    const ElfW(Sym) *symbols = loader_table(object, DT_SYMTAB);
    const char *strings = loader_table(object, DT_STRTAB);
    size_t import_limit = loader_import_limit(object);
    for (size_t i = first; table && size && i < size->d_un.d_val / sizeof *table; i++) {
        uintptr_t *slot = (uintptr_t *)(object->map.l_addr + table[i].r_offset);
        if (ELF64_R_SYM(table[i].r_info) >= import_limit || !relocation_holds_address(&table[i]) ||
            table[i].r_offset % sizeof *slot || *slot < lowest || *slot > highest)
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        uintptr_t stub = symbol->st_shndx == SHN_UNDEF
                             ? stub_for_reference(*slot, strings + symbol->st_name)
                             : 0;
        if (stub && make_writable(rebinding, slot))
            *slot = stub;
    }
}

/* The program is relocated last of all. */
void redirect_references(void)
{
    EACH_OBJECT (object, (struct loaded *)loader_first_object()->map.l_next) {
        struct rebinding rebinding = {.object = object};
        const ElfW(Dyn) *relative = loader_entry(object, DT_RELACOUNT);
        rebind(&rebinding, DT_RELA, DT_RELASZ, relative ? relative->d_un.d_val : 0);
        rebind(&rebinding, DT_JMPREL, DT_PLTRELSZ, 0);
        close_page(&rebinding);
    }
}

/* Programs find a library's file by asking where one of its functions lies. */
static uintptr_t locate(struct call *call)
{
    uintptr_t address = call->arguments[0];
    Dl_info *place = (Dl_info *)call->arguments[1];
    call->arguments[0] = hooks_unwrap(driver_unwrap(address));
    int found = (int)call_on(call);
    if (found && address != call->arguments[0] && (uintptr_t)place->dli_saddr == call->arguments[0])
        place->dli_saddr = (void *)address;
    return found;
}

uintptr_t around_dladdr(struct call *call)
{
    return locate(call);
}

uintptr_t around_dladdr1(struct call *call)
{
    return locate(call);
}
