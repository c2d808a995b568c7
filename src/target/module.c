/* The segments, symbols and relocations of one object of a target, at their loaded addresses. */
#include "target/module.h"

#include <stdlib.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "base/text.h"

static void widen(struct extent *extent, uint64_t start, uint64_t end)
{
    *extent =
        (struct extent){extent->end ? MIN(extent->start, start) : start, MAX(extent->end, end)};
}

static void measure(struct module *module)
{
    GElf_Phdr segment;
    for (size_t i = 0; i < module->binary.segment_count; i++) {
        if (!gelf_getphdr(module->binary.elf, (int)i, &segment) || segment.p_type != PT_LOAD)
            continue;
        uint64_t start = module->object->bias + segment.p_vaddr, end = start + segment.p_memsz;
        widen(&module->whole, start, end);
        if (segment.p_flags & PF_W) {
            widen(&module->writable, start, end);
            module->zeroed = (struct extent){start + segment.p_filesz, end};
        }
    }
}

struct module *module_open(struct module *module)
{
    if (module->opened)
        return module;
    module->opened = true;
    binary_open(&module->binary, module->readable_path, NULL);
    dynamic_open(&module->dynamic, &module->binary);
    module->exports = export_index_open(module->arena, &module->dynamic);
    module->needed = dynamic_strings(module->arena, &module->dynamic, DT_NEEDED);
    measure(module);
    return module;
}

bool module_exports_hashed(struct module *module, struct hashed_name name, GElf_Sym *symbol)
{
    return export_index_find(module->arena, &module_open(module)->exports, name, symbol);
}

bool module_exports(struct module *module, const char *name, GElf_Sym *symbol)
{
    return module_exports_hashed(module, export_index_name(name), symbol);
}

bool module_needs(struct module *module, const struct module *library)
{
    const char *name = path_base(library->object->path);
    vec_each (needed, &module_open(module)->needed)
        if (text_equal(path_base(*needed), name))
            return true;
    return false;
}

const struct extents *module_functions(struct module *module)
{
    if (!module->functions.count)
        module->functions = functions_of(module->arena, &module_open(module)->binary);
    return &module->functions;
}

struct extent module_function(struct module *module, uint64_t address)
{
    uint64_t bias = module->object->bias;
    const struct extent *function = function_at(module_functions(module), address - bias);
    return function ? (struct extent){bias + function->start, bias + function->end}
                    : (struct extent){0};
}

struct slot_search {
    struct arena *arena;
    struct module *module;
    const struct arch *arch;
};

static bool add_slot(const struct relocation *relocation, void *context)
{
    struct slot_search *search = context;
    if (relocation->symbol && *relocation->symbol)
        vec_add(search->arena, &search->module->slots,
                {search->module->object->bias + relocation->offset, relocation->symbol,
                 search->arch && relocation->type == search->arch->relocations.copy});
    return false;
}

static int by_address(const void *a, const void *b)
{
    const struct slot *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

const struct slots *module_slots(struct module *module)
{
    const struct binary *binary = &module_open(module)->binary;
    struct slots *slots = &module->slots;
    if (module->has_slots)
        return slots;
    module->has_slots = true;
    struct slot_search search = {module->arena, module, binary->arch};
    relocations_each(binary, add_slot, &search);
    if (slots->count)
        qsort(slots->at, slots->count, sizeof *slots->at, by_address);
    return slots;
}

const struct slot *module_slot(struct module *module, uint64_t address)
{
    const struct slots *slots = module_slots(module);
    struct slot key = {.address = address};
    return slots->count ? bsearch(&key, slots->at, slots->count, sizeof key, by_address) : NULL;
}

struct variable_search {
    uint64_t offset;
    const char *name;
    struct extent extent;
};

static bool match_variable(const char *name, const GElf_Sym *symbol, void *context)
{
    struct variable_search *search = context;
    search->name = name;
    search->extent = (struct extent){symbol->st_value, symbol->st_value + symbol->st_size};
    return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT &&
           extent_holds(search->extent, search->offset);
}

const char *module_variable(const struct module *module, uint64_t address, struct extent *extent)
{
    uint64_t bias = module->object->bias;
    struct variable_search search = {.offset = address - bias};
    if (!symbols_each(&module->binary, match_variable, &search))
        return NULL;
    *extent = (struct extent){bias + search.extent.start, bias + search.extent.end};
    return search.name;
}
