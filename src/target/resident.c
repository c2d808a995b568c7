/* The segments, symbols and relocations of one object of a scene, at their loaded addresses. */
#include <stdlib.h>
#include <sys/param.h>

#include "arch/abi.h"
#include "base/text.h"
#include "target/scene.h"

static void widen(struct extent *extent, uint64_t start, uint64_t end)
{
    *extent =
        (struct extent){extent->end ? MIN(extent->start, start) : start, MAX(extent->end, end)};
}

static void measure(struct resident *resident)
{
    GElf_Phdr segment;
    for (size_t i = 0; i < resident->binary.segment_count; i++) {
        if (!gelf_getphdr(resident->binary.elf, (int)i, &segment) || segment.p_type != PT_LOAD)
            continue;
        uint64_t start = resident->object->bias + segment.p_vaddr, end = start + segment.p_memsz;
        widen(&resident->whole, start, end);
        if (segment.p_flags & PF_W) {
            widen(&resident->writable, start, end);
            resident->zeroed = (struct extent){start + segment.p_filesz, end};
        }
    }
}

struct resident *resident_open(struct scene *scene, struct resident *resident)
{
    if (resident->opened)
        return resident;
    resident->opened = true;
    binary_open(&resident->binary, resident->object->path, NULL);
    dynamic_open(&resident->dynamic, &resident->binary);
    resident->exports = export_index_open(scene->scratch, &resident->dynamic);
    resident->needed = dynamic_strings(scene->scratch, &resident->dynamic, DT_NEEDED);
    measure(resident);
    return resident;
}

bool resident_exports(struct scene *scene, struct resident *resident, const char *name,
                      GElf_Sym *symbol)
{
    return export_index_find(scene->scratch, &resident_open(scene, resident)->exports, name,
                             symbol);
}

bool resident_needs(struct scene *scene, struct resident *resident, const struct resident *library)
{
    const char *name = path_base(library->object->path);
    vec_each (needed, &resident_open(scene, resident)->needed)
        if (text_equal(path_base(*needed), name))
            return true;
    return false;
}

struct slot_search {
    struct arena *arena;
    struct resident *resident;
    const struct abi *abi;
};

static bool add_slot(const struct relocation *relocation, void *context)
{
    struct slot_search *search = context;
    if (relocation->symbol && *relocation->symbol)
        vec_add(search->arena, &search->resident->slots,
                {search->resident->object->bias + relocation->offset, relocation->symbol,
                 search->abi && relocation->type == search->abi->copy_relocation});
    return false;
}

static int by_address(const void *a, const void *b)
{
    const struct slot *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

const struct slots *resident_slots(struct scene *scene, struct resident *resident)
{
    const struct binary *binary = &resident_open(scene, resident)->binary;
    struct slots *slots = &resident->slots;
    if (resident->has_slots)
        return slots;
    resident->has_slots = true;
    struct slot_search search = {scene->scratch, resident,
                                 abi_find(binary->header.e_machine, 8 * (int)binary->word_size)};
    relocations_each(binary, add_slot, &search);
    if (slots->count)
        qsort(slots->at, slots->count, sizeof *slots->at, by_address);
    return slots;
}

const struct slot *resident_slot(struct scene *scene, struct resident *resident, uint64_t address)
{
    const struct slots *slots = resident_slots(scene, resident);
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

const char *resident_variable(const struct resident *resident, uint64_t address,
                              struct extent *extent)
{
    uint64_t bias = resident->object->bias;
    struct variable_search search = {.offset = address - bias};
    if (!symbols_each(&resident->binary, match_variable, &search))
        return NULL;
    *extent = (struct extent){bias + search.extent.start, bias + search.extent.end};
    return search.name;
}
