/* Looks for the symbol in the loaded objects first, and on the disk only if they do not
 * explain it. */
#include "load/undefined_symbol.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "ldso/search.h"
#include "load/spelling.h"

enum { MOST_CLUES = 8, DEPENDENCY_LIMIT = 4, OPEN_BUDGET = 3000 };

static void note(struct fix_search *fix, enum clue_kind kind, const char *subject)
{
    obstacle_note(fix->replay->arena, fix->obstacle, (struct clue){kind, subject, NULL, 0});
}

void undefined_symbol_spellings(struct load_replay *replay, const struct node *node,
                                struct obstacle *obstacle)
{
    GElf_Sym symbol;
    enum clue_kind kind;
    struct spelling wanted = spelling_of(replay->arena, obstacle->name);
    struct linkage linkage = linkage_open(file_cache_tables(&replay->file_cache, node->library));
    for (size_t i = linkage.first; i < linkage.end && obstacle->clues.count < MOST_CLUES; i++) {
        const char *name = linkage_export(&linkage, i, &symbol);
        const struct version *version =
            versions_at(&node->library->versions, linkage_version(&linkage, i));
        if (name && spelling_differs(&wanted, name, &kind))
            obstacle_note(replay->arena, obstacle, (struct clue){kind, name, node->file.path, 0});
        else if (obstacle->version && version && !version->file &&
                 text_equal(name, obstacle->name) && !text_equal(version->name, obstacle->version))
            obstacle_note(replay->arena, obstacle,
                          (struct clue){CLUE_OTHER_VERSION, version->name, node->file.path, 0});
    }
}

static bool defines(struct fix_search *fix, struct library *library)
{
    return binding_defines(&fix->replay->file_cache, library, fix->error.name, fix->error.version);
}

static enum own_symbol holds_unexported(struct fix_search *fix, const struct node *node)
{
    return linkage_own_symbol(file_cache_tables(&fix->replay->file_cache, node->library)->binary,
                              fix->error.name);
}

static bool exports_functions(struct fix_search *fix, const struct node *node)
{
    GElf_Sym symbol;
    struct linkage linkage =
        linkage_open(file_cache_tables(&fix->replay->file_cache, node->library));
    for (size_t i = linkage.first; i < linkage.end; i++)
        if (linkage_export(&linkage, i, &symbol) && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            return true;
    return false;
}

/* Returns whether the symbol itself is in the process. */
static bool find_in_process(struct fix_search *fix)
{
    struct link_map *link = fix->baseline.link;
    struct node *needer = fix->error.needer;
    if (needer != link->program && holds_unexported(fix, link->program) == OWN_DEFINED) {
        note(fix, CLUE_HOST_UNEXPORTED, link->program->file.path);
        return true;
    }
    vec_each (it, &link->nodes) {
        const struct node *node = *it;
        if (node_is_sound(node) && !node->global && node->root != needer->root &&
            defines(fix, node->library)) {
            note(fix, CLUE_OPENED_LOCAL, node->file.path);
            fix_search_preload(fix, (struct change){.back = node->file.path});
            return true;
        }
    }
    return false;
}

static bool is_runtime(const struct link_map *link, const struct node *node)
{
    static const char *const runtimes[] = {"libc.so",       "libm.so",  "libdl.so",
                                           "libpthread.so", "librt.so", "libstdc++.so",
                                           "libgcc_s.so",   NULL};
    return node == link->interpreter || text_starts_any(node->name, runtimes);
}

static void note_dependencies(struct fix_search *fix)
{
    struct arena *arena = fix->replay->arena;
    size_t listed = 0;
    vec_each (need, &fix->error.needer->needs) {
        if (!node_is_sound(*need) || is_runtime(fix->baseline.link, *need))
            continue;
        if (holds_unexported(fix, *need) == OWN_DEFINED && !fix->error.version)
            note(fix, CLUE_HIDDEN, (*need)->file.path);
        if (!fix->error.provider && listed++ < DEPENDENCY_LIMIT)
            obstacle_note(arena, fix->obstacle,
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

static bool offer_provider(struct fix_search *fix, const char *path)
{
    struct link_map *link = fix->baseline.link;
    struct library *library = file_cache_get(&fix->replay->file_cache, path);
    if (library->abi != link->inputs.loader->abi || !may_be_linked(library, path) ||
        link_named(link, path_base(path)) || link_at(link, path) || !defines(fix, library))
        return false;
    note(fix, CLUE_NOT_LINKED, path);
    fix_search_preload(fix, (struct change){.back = path});
    return true;
}

/* Other libraries often export copies of what the runtimes have, so those are asked first. */
static void find_unlinked_provider(struct fix_search *fix)
{
    static const char *const runtimes[] = {"libm.so.6",  "libpthread.so.0", "libdl.so.2",
                                           "librt.so.1", "libstdc++.so.6",  "libgomp.so.1"};
    struct found_file it;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        struct search search =
            search_first(fix->baseline.link, fix->error.needer, runtimes[i], NULL);
        if (search.found && offer_provider(fix, search_winner(&search)->file.path))
            return;
    }
    for (size_t i = 0; i < OPEN_BUDGET && scan_at(&fix->scan, i, &it); i++)
        if (clock_now_ns() > fix->replay->deadline_ns + NS_PER_S || offer_provider(fix, it.path))
            return;
}

static void suspect_stripped_host(struct fix_search *fix)
{
    const struct link_map *link = fix->baseline.link;
    if (fix->call != AT_START && !fix->error.version &&
        holds_unexported(fix, link->program) == OWN_UNKNOWN &&
        !exports_functions(fix, link->program))
        note(fix, CLUE_HOST_STRIPPED, link->program->file.path);
}

void undefined_symbol_explain(struct fix_search *fix)
{
    struct obstacle *obstacle = fix->obstacle;
    if (find_in_process(fix))
        return;
    size_t before = obstacle->clues.count;
    struct nodes scope = link_scope(fix->baseline.link, fix->error.needer);
    vec_each (node, &scope)
        if (*node != fix->error.needer)
            undefined_symbol_spellings(fix->replay, *node, obstacle);
    bool misspelt = obstacle->clues.count > before;
    if (fix_search_replace_provider(fix))
        return;
    note_dependencies(fix);
    if (misspelt || obstacle_clue(obstacle, CLUE_HIDDEN))
        return;
    find_unlinked_provider(fix);
    if (!obstacle_clue(obstacle, CLUE_NOT_LINKED))
        suspect_stripped_host(fix);
}
