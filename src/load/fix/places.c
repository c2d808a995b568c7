/* Where libraries and interpreters live, when the search path does not lead to them. */
#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ldso/exec.h"
#include "ldso/search.h"
#include "load/fix/lineage.h"
#include "load/fix/modules.h"
#include "load/fix/survey.h"

enum { PREFIX_DEPTH = 4, SIBLING_DEPTH = 2, DEEP = 5, SPACK_DEPTH = 6 };

static void add(struct survey *survey, const char *folder, int depth, const char *reason)
{
    struct inquest *inquest = survey->inquest;
    if (!folder)
        return;
    folder = path_from(inquest->arena, inquest->process->directory, folder);
    /* A fix should not print the dots of $ORIGIN/../lib. */
    const char *real = strstr(folder, "/.") ? file_real_path(inquest->arena, folder) : NULL;
    vec_add(inquest->arena, &survey->places, {real ? real : folder, depth, reason, NULL});
}

static const char *above(struct survey *survey, const char *path, int levels)
{
    struct arena *arena = survey->inquest->arena;
    const char *real = path && strstr(path, "/.") ? file_real_path(arena, path) : NULL;
    for (path = real ? real : path; path && levels--;)
        path = path_folder(arena, path);
    return path;
}

static const char *variable_at(struct inquest *inquest, const char **text, const char *origin)
{
    const char *name = *text + 1 + ((*text)[1] == '{' || (*text)[1] == '(');
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    *text = name + length + (name > *text + 1 && name[length]);
    name = arena_strndup(inquest->arena, name, length);
    if (text_equal(name, "LIB") || text_equal(name, "PLATFORM") || !length)
        return NULL;
    if (text_equal(name, "ORIGIN"))
        return origin;
    const char *value = inquest_variable(inquest, name);
    return value ? value : "";
}

const char *survey_meaning(struct inquest *inquest, const char *entry, const char *origin)
{
    struct arena *arena = inquest->arena;
    const char *home = inquest_variable(inquest, "HOME"), *meant = "", *rest = entry;
    /* make reads $ORIGIN as $O and RIGIN. */
    if (text_starts(entry, "RIGIN") && origin)
        return arena_printf(arena, "%s%s", origin, entry + strlen("RIGIN"));
    bool literal = *entry == '~';
    if (literal) {
        meant = home ? home : "";
        rest += strcspn(entry, "/");
    }
    for (const char *dollar; (dollar = strchr(rest, '$'));) {
        const char *before = arena_strndup(arena, rest, dollar - rest);
        rest = dollar;
        const char *value = variable_at(inquest, &rest, origin);
        literal |= value && value != origin;
        meant = arena_printf(arena, "%s%s%s", meant, before, value ? value : "");
    }
    return literal ? arena_printf(arena, "%s%s", meant, rest) : NULL;
}

struct strings survey_pieces(struct arena *arena, const char *entry)
{
    static const char stray[] = " \t\r\n,\"'";
    struct strings pieces = {0},
                   words = text_split(arena, strpbrk(entry, stray) ? entry : NULL, stray);
    vec_each (word, &words)
        if (**word)
            vec_add(arena, &pieces, *word);
    /* The path itself may have blanks. */
    if (pieces.count > 1) {
        entry += strspn(entry, stray);
        size_t length = strlen(entry);
        while (strchr(stray, entry[length - 1]))
            length--;
        vec_add(arena, &pieces, arena_strndup(arena, entry, length));
    }
    return pieces;
}

static void add_listed(struct survey *survey, const struct folder_list *list, const char *origin,
                       const char *reason)
{
    if (!list)
        return;
    vec_each (folder, &list->folders) {
        add(survey, folder->path, 0, reason);
        add(survey, survey_meaning(survey->inquest, folder->entry, origin), 0,
            "where an unexpanded entry was meant to lead");
        struct strings pieces =
            survey_pieces(survey->inquest->arena, folder->exists ? "" : folder->entry);
        vec_each (piece, &pieces)
            add(survey, *piece, 0, "where a mistyped entry was meant to lead");
    }
}

/* Folders that something already names, though not to this search. */
static void add_named(struct survey *survey, struct link *link)
{
    struct inquest *inquest = survey->inquest;
    const struct loader *loader = link->scene.loader;
    struct drops drops = lineage_dropped(inquest, "LD_LIBRARY_PATH");
    vec_each (drop, &drops)
        add(survey, drop->folder, 0, "in a folder that was dropped from LD_LIBRARY_PATH");
    vec_each (node, &link->nodes)
        if (node_is_sound(*node) && search_own_list(link, *node))
            add_listed(survey, (*node)->own_list, above(survey, (*node)->file.path, 1),
                       arena_printf(inquest->arena, "on the %s of %s",
                                    (*node)->library->runpath ? "RUNPATH" : "RPATH",
                                    path_base((*node)->file.path)));
    add_listed(survey, link->library_path, link->scene.origin, "on LD_LIBRARY_PATH");
    struct strings ignored =
        text_split(inquest->arena, link->scene.secure ? link->scene.library_path : NULL, ":");
    vec_each (folder, &ignored)
        add(survey, *folder, 0, "on LD_LIBRARY_PATH");
    add_listed(survey, link->default_path, NULL, "in a system folder");
    add(survey, above(survey, file_real_path(inquest->arena, loader->path), 1), 0,
        "beside the loader");
    struct strings configured =
        loader->musl ? (struct strings){0}
                     : cache_configured_folders(inquest->arena, loader->cache.file.path);
    vec_each (folder, &configured)
        add(survey, *folder, 0, "in a folder that ld.so.conf names");
}

/* A wheel keeps its libraries in other packages of the same site-packages. */
static void add_around(struct survey *survey, const char *file, const char *reason)
{
    const char *packages = file ? strstr(file, "-packages/") : NULL;
    if (packages)
        add(survey,
            arena_strndup(survey->inquest->arena, file, packages + strlen("-packages") - file),
            PREFIX_DEPTH, "in an installed Python package");
    if (!file || text_starts(file, "/usr/bin/") || text_starts(file, "/bin/") ||
        text_starts(file, "/lib") || (text_starts(file, "/usr/lib") && !packages))
        return;
    add(survey, above(survey, file, 1), PREFIX_DEPTH, reason);
    add(survey, above(survey, file, 2), PREFIX_DEPTH, reason);
}

static void add_siblings(struct survey *survey, const struct folder_list *list, int levels)
{
    if (!list)
        return;
    vec_each (folder, &list->folders)
        if (!folder->is_subfolder)
            add(survey, above(survey, folder->path, levels), SIBLING_DEPTH + levels - 1,
                "near a folder that was searched");
}

static void add_variable(struct survey *survey, const char *name, const char *value)
{
    struct arena *arena = survey->inquest->arena;
    const char *reason = arena_printf(arena, "under a prefix that %s names", name);
    struct strings entries = text_split(arena, value, ":");
    vec_each (entry, &entries) {
        if (**entry != '/')
            continue;
        if (text_equal(name, "PATH"))
            add(survey, above(survey, *entry, 1), SIBLING_DEPTH,
                "in a prefix whose programs are on PATH");
        else if (text_equal(name, "SPACK_ROOT"))
            add(survey, path_from(arena, *entry, "opt/spack"), PREFIX_DEPTH + 1, reason);
        else if (text_equal(name, "SPACK_ENV"))
            add(survey, path_from(arena, *entry, ".spack-env/view"), SIBLING_DEPTH, reason);
        else if (text_equal(name, "CONDA_EXE"))
            add(survey, above(survey, *entry, 2), PREFIX_DEPTH - 1, "in a conda installation");
        else if (text_equal(name, "VIRTUAL_ENV") || text_equal(name, "CONDA_PREFIX"))
            add(survey, *entry, SPACK_DEPTH, reason);
        else if (modules_names_prefix(name) || text_equal(name, "PYTHONPATH"))
            add(survey, *entry, PREFIX_DEPTH, reason);
    }
}

static void add_environment(struct survey *survey)
{
    struct inquest *inquest = survey->inquest;
    vec_each (variable, &inquest->process->private_environment) {
        size_t length = strcspn(*variable, "=");
        if ((*variable)[length] && !text_starts(*variable, "PATH="))
            add_variable(survey, arena_strndup(inquest->arena, *variable, length),
                         *variable + length + 1);
    }
    vec_push(inquest->arena, &survey->places); /* the module files */
}

static void add_usual(struct survey *survey)
{
    struct inquest *inquest = survey->inquest;
    const char *home = inquest_variable(inquest, "HOME"),
               *conda = inquest_variable(inquest, "CONDA_PREFIX");
    add(survey, inquest->process->directory, PREFIX_DEPTH, "below the working directory");
    add_variable(survey, "PATH", inquest_variable(inquest, "PATH"));
    if (conda && text_ends(above(survey, conda, 1), "/envs"))
        add(survey, above(survey, conda, 2), PREFIX_DEPTH - 1, "in another conda environment");
    if (home)
        add(survey, path_from(inquest->arena, home, ".local"), SPACK_DEPTH, "under ~/.local");
    add(survey, "/usr/local", PREFIX_DEPTH, "under /usr/local");
    add(survey, "/opt", DEEP, "under /opt");
}

struct survey survey_for_library(struct inquest *inquest, struct link *link, struct node *needer)
{
    struct survey survey = {.inquest = inquest, .module_variable = "LD_LIBRARY_PATH"};
    const struct folder_list *own = search_own_list(link, needer);
    add_named(&survey, link);
    add_siblings(&survey, link->library_path, 1);
    add_siblings(&survey, own, 1);
    add_environment(&survey);
    if (needer != link->program)
        add_around(&survey, needer->file.path, "near the library that needs it");
    add_around(&survey, path_from(inquest->arena, link->scene.origin, "program"),
               "near the program");
    add_around(&survey, exec_script_of(inquest->arena, inquest->process), "near the script");
    add_siblings(&survey, link->library_path, 2);
    add_siblings(&survey, own, 2);
    add_usual(&survey);
    vec_each (folder, &link->default_path->folders)
        add(&survey, folder->path, SIBLING_DEPTH, "below a system folder");
    return survey;
}

struct survey survey_for_program(struct inquest *inquest, const char *name, const char *script)
{
    struct survey survey = {.inquest = inquest, .wanted = name, .module_variable = "PATH"};
    struct drops drops = lineage_dropped(inquest, "PATH");
    vec_each (drop, &drops)
        add(&survey, drop->folder, 0, "in a folder that was dropped from PATH");
    add_environment(&survey);
    add_around(&survey, script, "near the file that asks for it");
    add_usual(&survey);
    return survey;
}
