/* Looks for the symbol in the loaded objects first, and on the disk only if they do not
 * explain it. */
#include "load/nearmiss.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "ldso/search.h"
#include "load/spelling.h"

enum { MOST_CLUES = 8, DEPENDENCY_LIMIT = 4, OPEN_BUDGET = 3000 };

static void note(struct cure *cure, enum clue_kind kind, const char *subject)
{
    obstacle_note(cure->inquest->arena, cure->obstacle, (struct clue){kind, subject, NULL, 0});
}

void nearmiss_spellings(struct inquest *inquest, const struct node *node, struct obstacle *obstacle)
{
    GElf_Sym symbol;
    enum clue_kind kind;
    struct spelling wanted = spelling_of(inquest->arena, obstacle->name);
    struct linkage linkage = linkage_open(shelf_tables(&inquest->shelf, node->library));
    for (size_t i = linkage.first; i < linkage.end && obstacle->clues.count < MOST_CLUES; i++) {
        const char *name = linkage_export(&linkage, i, &symbol);
        const struct version *version =
            versions_at(&node->library->versions, linkage_version(&linkage, i));
        if (name && spelling_differs(&wanted, name, &kind))
            obstacle_note(inquest->arena, obstacle, (struct clue){kind, name, node->file.path, 0});
        else if (obstacle->version && version && !version->file &&
                 text_equal(name, obstacle->name) && !text_equal(version->name, obstacle->version))
            obstacle_note(inquest->arena, obstacle,
                          (struct clue){CLUE_OTHER_VERSION, version->name, node->file.path, 0});
    }
}

static bool defines(struct cure *cure, struct library *library)
{
    return binding_defines(&cure->inquest->shelf, library, cure->trouble.name,
                           cure->trouble.version);
}

static enum own_symbol holds_unexported(struct cure *cure, const struct node *node)
{
    return linkage_own_symbol(shelf_tables(&cure->inquest->shelf, node->library)->binary,
                              cure->trouble.name);
}

static bool exports_functions(struct cure *cure, const struct node *node)
{
    GElf_Sym symbol;
    struct linkage linkage = linkage_open(shelf_tables(&cure->inquest->shelf, node->library));
    for (size_t i = linkage.first; i < linkage.end; i++)
        if (linkage_export(&linkage, i, &symbol) && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            return true;
    return false;
}

/* Returns whether the symbol itself is in the process. */
static bool find_in_process(struct cure *cure)
{
    struct link *link = cure->baseline.link;
    struct node *needer = cure->trouble.needer;
    if (needer != link->program && holds_unexported(cure, link->program) == OWN_DEFINED) {
        note(cure, CLUE_HOST_UNEXPORTED, link->program->file.path);
        return true;
    }
    vec_each (it, &link->nodes) {
        const struct node *node = *it;
        if (node_is_sound(node) && !node->global && node->root != needer->root &&
            defines(cure, node->library)) {
            note(cure, CLUE_OPENED_LOCAL, node->file.path);
            cure_preload(cure, (struct change){.back = node->file.path});
            return true;
        }
    }
    return false;
}

static bool is_runtime(const struct link *link, const struct node *node)
{
    static const char *const runtimes[] = {"libc.so",       "libm.so",  "libdl.so",
                                           "libpthread.so", "librt.so", "libstdc++.so",
                                           "libgcc_s.so",   NULL};
    return node == link->interpreter || text_starts_any(node->name, runtimes);
}

static void note_dependencies(struct cure *cure)
{
    struct arena *arena = cure->inquest->arena;
    size_t listed = 0;
    vec_each (need, &cure->trouble.needer->needs) {
        if (!node_is_sound(*need) || is_runtime(cure->baseline.link, *need))
            continue;
        if (holds_unexported(cure, *need) == OWN_DEFINED && !cure->trouble.version)
            note(cure, CLUE_HIDDEN, (*need)->file.path);
        if (!cure->trouble.provider && listed++ < DEPENDENCY_LIMIT)
            obstacle_note(arena, cure->obstacle,
                          (struct clue){CLUE_DEPENDENCY, (*need)->file.path,
                                        copy_source_words(arena, &(*need)->file), 0});
    }
}

/* Sanitizers intercept half of libc, and a library goes by its soname. */
static bool may_be_linked(const struct library *library, const char *path)
{
    const char *name = path_base(path);
    return !library->as_library.flaw && !strstr(name, "san.so") && !strstr(name, "clang_rt.") &&
           !strstr(path, "/stubs/") && (!library->soname || text_equal(library->soname, name));
}

static bool offer_provider(struct cure *cure, const char *path)
{
    struct link *link = cure->baseline.link;
    struct library *library = shelf_get(&cure->inquest->shelf, path);
    if (library->abi != link->scene.loader->abi || !may_be_linked(library, path) ||
        link_named(link, path_base(path)) || link_at(link, path) || !defines(cure, library))
        return false;
    note(cure, CLUE_NOT_LINKED, path);
    cure_preload(cure, (struct change){.back = path});
    return true;
}

/* Other libraries often export copies of what the runtimes have, so those are asked first. */
static void find_unlinked_provider(struct cure *cure)
{
    static const char *const runtimes[] = {"libm.so.6",  "libpthread.so.0", "libdl.so.2",
                                           "librt.so.1", "libstdc++.so.6",  "libgomp.so.1"};
    struct sighting it;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        struct search search =
            search_first(cure->baseline.link, cure->trouble.needer, runtimes[i], NULL);
        if (search.found && offer_provider(cure, search_winner(&search)->file.path))
            return;
    }
    for (size_t i = 0; i < OPEN_BUDGET && survey_at(&cure->survey, i, &it); i++)
        if (clock_now_ns() > cure->inquest->deadline_ns + NS_PER_S || offer_provider(cure, it.path))
            return;
}

static void suspect_stripped_host(struct cure *cure)
{
    const struct link *link = cure->baseline.link;
    if (cure->call != AT_START && !cure->trouble.version &&
        holds_unexported(cure, link->program) == OWN_UNKNOWN &&
        !exports_functions(cure, link->program))
        note(cure, CLUE_HOST_STRIPPED, link->program->file.path);
}

void nearmiss_explain(struct cure *cure)
{
    struct obstacle *obstacle = cure->obstacle;
    if (find_in_process(cure))
        return;
    size_t before = obstacle->clues.count;
    struct nodes scope = link_scope(cure->baseline.link, cure->trouble.needer);
    vec_each (node, &scope)
        if (*node != cure->trouble.needer)
            nearmiss_spellings(cure->inquest, *node, obstacle);
    bool misspelt = obstacle->clues.count > before;
    if (cure_replace_provider(cure))
        return;
    note_dependencies(cure);
    if (misspelt || obstacle_clue(obstacle, CLUE_HIDDEN))
        return;
    find_unlinked_provider(cure);
    if (!obstacle_clue(obstacle, CLUE_NOT_LINKED))
        suspect_stripped_host(cure);
}
