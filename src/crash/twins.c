/* Finds two objects that hold one library, by their names or by what they export. */
#include "base/text.h"
#include "crash/suspects.h"

enum { FEWEST_SHARED = 3, SHARED_PERCENT = 75, SAMPLE = 24 };

struct overlap {
    int shared, total;
};

/* Weak definitions come from headers, and a program's variables may be copies of a library's. */
static bool is_own_work(const struct resident *resident, const char *name, const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return name && GELF_ST_BIND(symbol->st_info) == STB_GLOBAL && symbol->st_shndx != SHN_ABS &&
           (type == STT_FUNC || (type == STT_OBJECT && !resident->is_program)) &&
           !text_equal(name, "_init") && !text_equal(name, "_fini") &&
           !text_equal(name, "_start") && !text_equal(name, "main");
}

/* How many of the first object's exports the second has too. The hash table shuffles them, so the
 * first few are a fair sample. */
static struct overlap overlap_of(struct scene *scene, struct resident *a, struct resident *b)
{
    struct overlap overlap = {0};
    GElf_Sym symbol;
    for (size_t i = 0; i < resident_open(scene, a)->exports.count; i++) {
        const char *name = export_index_at(&a->exports, i, &symbol);
        if (!is_own_work(a, name, &symbol))
            continue;
        overlap.shared += resident_exports(scene, b, name, &symbol);
        if (++overlap.total == SAMPLE && overlap.shared < SAMPLE / 4)
            break;
    }
    return overlap;
}

static bool is_nearly_all(struct overlap overlap)
{
    return overlap.shared >= FEWEST_SHARED &&
           100 * overlap.shared >= SHARED_PERCENT * overlap.total;
}

/* Plug-ins export the same entry points, and a preloaded tool those of what it wraps. A library
 * is something that others link to, or whose code is the same in both. */
static bool is_linked_to(struct scene *scene, const struct resident *library)
{
    vec_each (other, &scene->residents)
        if (resident_needs(scene, other, library))
            return true;
    return false;
}

static bool may_match_by_exports(const struct resident *resident)
{
    return !resident->is_libc && !resident->object->preloaded;
}

static bool match(struct scene *scene, struct twins *twins, bool same_code)
{
    struct resident *a = twins->first, *b = twins->second;
    bool named_alike = library_stems_match(a->stem, b->stem);
    if (!named_alike && !(may_match_by_exports(a) && may_match_by_exports(b)))
        return false;
    struct overlap of_a = overlap_of(scene, a, b), of_b = overlap_of(scene, b, a);
    bool a_within = is_nearly_all(of_a), b_within = is_nearly_all(of_b);
    bool a_is_library = a_within == b_within ? of_a.total <= of_b.total : a_within;
    twins->shared_exports = a_is_library ? of_a.shared : of_b.shared;
    twins->exports = a_is_library ? of_a.total : of_b.total;
    if (named_alike)
        return true;
    if (a->is_program || of_a.total != of_b.total)
        twins->embedder = a->is_program || !a_is_library ? a : b;
    return (a_within || b_within) &&
           (same_code || is_linked_to(scene, a) || is_linked_to(scene, b));
}

struct twins_list twins_find(struct scene *scene)
{
    struct twins_list found = {0};
    bool *on_stack = arena_alloc(scene->scratch, scene->residents.count);
    struct resident *all = scene->residents.at;
    for (size_t i = 0; i < scene->residents.count; i++)
        on_stack[i] = !all[i].is_libc && scene_is_on_stack(scene, &all[i]);
    for (size_t second = 0; second < scene->residents.count; second++)
        for (size_t first = 0; first < second; first++) {
            struct twins twins = {.first = &all[first], .second = &all[second]};
            if ((on_stack[first] || on_stack[second]) && match(scene, &twins, false))
                vec_add(scene->scratch, &found, twins);
        }
    return found;
}

static struct resident *resident_named(struct scene *scene, const char *path)
{
    vec_each (resident, &scene->residents)
        if (resident->object->path == path)
            return resident;
    return NULL;
}

static bool is_listed(const struct twins_list *found, const struct twins *twins)
{
    vec_each (known, found)
        if (known->first == twins->first && known->second == twins->second)
            return true;
    return false;
}

void twins_add_clashing(struct scene *scene, struct twins_list *found)
{
    vec_each (clash, &scene->process->crash.clashes) {
        struct resident *a = resident_named(scene, clash->winner);
        struct resident *b = resident_named(scene, clash->loser);
        struct twins twins = {.first = a < b ? a : b, .second = a < b ? b : a};
        if (a && b && !is_listed(found, &twins) && match(scene, &twins, clash->alike))
            vec_add(scene->scratch, found, twins);
    }
}
