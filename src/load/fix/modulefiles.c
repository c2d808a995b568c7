/* Module files are Tcl or Lua programs. Only paths that they spell out are understood. */
#include "load/fix/modulefiles.h"

#include <string.h>

#include "base/clock.h"
#include "base/root_file.h"
#include "base/text.h"
#include "load/fix/safety.h"

enum { FILE_LIMIT = 1 << 16, FILE_BUDGET = 2000, NAME_DEPTH = 3 };

bool modulefiles_names_prefix(const char *variable)
{
    static const char *const endings[] = {"ROOT", "_HOME", "_DIR", "_PREFIX", "_PATH", "_ENV"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends(variable, endings[i]))
            return !text_starts(variable, "XDG_") && !text_starts(variable, "LD_");
    return text_starts(variable, "EBROOT") || text_starts(variable, "CONDA_PREFIX");
}

static struct strings words_of(struct arena *arena, const char *text)
{
    return text_split(arena, text, " \t\r\n\"'{}(),:;=");
}

/* The file names the entry, or the prefix just above it. */
static bool file_mentions(struct arena *arena, const struct root *root, const char *file,
                          const char *entry)
{
    struct strings words = words_of(arena, root_read(arena, root, file, FILE_LIMIT, NULL));
    const char *prefix = path_folder(arena, entry);
    return strings_contain(&words, entry) ||
           (strlen(prefix) > 1 && strings_contain(&words, prefix));
}

/* Sites install name/version in .../name/version or .../name-version. */
static bool path_mentions(struct arena *arena, const char *module, const char *entry)
{
    char *dashed = arena_printf(arena, "/%s/", module), *slash = strchr(dashed + 1, '/');
    if (!slash[1])
        return false;
    if (strcasestr(entry, dashed))
        return true;
    *slash = '-';
    return strcasestr(entry, dashed) != NULL;
}

const char *modulefiles_setting(struct load_replay *replay, const char *entry)
{
    struct arena *arena = replay->arena;
    struct strings modules = text_split(arena, load_replay_getenv(replay, "LOADEDMODULES"), ":");
    struct strings files = text_split(arena, load_replay_getenv(replay, "_LMFILES_"), ":");
    for (size_t i = modules.count; i--;)
        if (files.count == modules.count &&
            file_mentions(arena, replay->files.root, files.at[i], entry))
            return modules.at[i];
    vec_each_reversed (module, &modules)
        if (path_mentions(arena, *module, entry))
            return *module;
    return NULL;
}

/* "setenv NAME value" in Tcl, and setenv("NAME", ...) in Lua. */
static bool file_sets(struct arena *arena, const struct root *root, const char *file,
                      const char *variable)
{
    struct strings lines = text_split(arena, root_read(arena, root, file, FILE_LIMIT, NULL), "\n");
    vec_each (line, &lines) {
        struct strings words = words_of(arena, *line), filled = {0};
        vec_each (word, &words)
            if (**word)
                vec_add(arena, &filled, *word);
        if (filled.count > 1 && text_equal(filled.at[1], variable) &&
            (text_equal(*filled.at, "setenv") || text_equal(*filled.at, "pushenv") ||
             text_starts(*filled.at, "prepend") || text_starts(*filled.at, "append")))
            return true;
    }
    return false;
}

const char *modulefiles_setting_variable(struct load_replay *replay, const char *variable)
{
    struct arena *arena = replay->arena;
    struct strings modules = text_split(arena, load_replay_getenv(replay, "LOADEDMODULES"), ":");
    struct strings files = text_split(arena, load_replay_getenv(replay, "_LMFILES_"), ":");
    for (size_t i = modules.count; files.count == modules.count && i--;)
        if (file_sets(arena, replay->files.root, files.at[i], variable))
            return modules.at[i];
    return NULL;
}

struct module_walk {
    struct load_replay *replay;
    const char *variable;
    size_t files;
    struct module_folders found;
};

/* A line that sets the variable gives a folder, or a tail for the file's first path. */
static void read_modulefile(struct module_walk *walk, const char *path, const char *module)
{
    SCRATCH_ARENA(scratch);
    struct arena *arena = walk->replay->arena;
    struct strings lines = text_split(
        &scratch, root_read(&scratch, walk->replay->files.root, path, FILE_LIMIT, NULL), "\n");
    const char *prefix = NULL;
    vec_each (line, &lines) {
        struct strings words = words_of(&scratch, *line);
        bool sets = strings_contain(&words, walk->variable);
        vec_each (word, &words) {
            const char *tail = **word == '$' ? strchr(*word, '/') : NULL, *folder = NULL;
            if (**word == '/')
                folder = *word;
            else if (prefix && (tail || text_starts(*word, "lib") || text_equal(*word, "bin")))
                folder = path_from(&scratch, prefix, tail ? tail + 1 : *word);
            if (folder && sets)
                vec_add(arena, &walk->found,
                        {arena_strdup(arena, folder), module, arena_strdup(arena, path)});
            else if (**word == '/' && !prefix &&
                     (text_starts(*line, "set ") || text_starts(*line, "local ")))
                prefix = *word;
        }
    }
}

static void walk_folder(struct module_walk *walk, const char *top, const char *name, int depth)
{
    SCRATCH_ARENA(scratch);
    const struct root *root = walk->replay->files.root;
    const char *path = name ? path_from(&scratch, top, name) : top;
    if (walk->files++ >= FILE_BUDGET || clock_now_ns() > walk->replay->deadline_ns)
        return;
    DIR *folder = root_opendir(root, path);
    if (!folder) {
        size_t length = name ? strlen(name) - (text_ends(name, ".lua") ? strlen(".lua") : 0) : 0;
        if (name)
            read_modulefile(walk, path, arena_strndup(walk->replay->arena, name, length));
        return;
    }
    for (const struct dirent *entry; depth < NAME_DEPTH && (entry = readdir(folder));)
        if (*entry->d_name != '.')
            walk_folder(walk, top, path_from(&scratch, name, entry->d_name), depth + 1);
    closedir(folder);
}

struct module_folders modulefiles_offering(struct load_replay *replay, const char *variable)
{
    struct module_walk walk = {.replay = replay, .variable = variable};
    struct strings tops = text_split(replay->arena, load_replay_getenv(replay, "MODULEPATH"), ":");
    vec_each (top, &tops)
        if (**top)
            walk_folder(&walk, *top, NULL, 0);
    return walk.found;
}

void modulefiles_note_offer(struct load_replay *replay, struct obstacle *obstacle,
                            const struct module_folder *offer, const char *unsafe)
{
    if (!offer)
        return;
    const char *file = path_from(replay->arena, replay->process->directory, offer->modulefile);
    obstacle_note(replay->arena, obstacle,
                  (struct clue){CLUE_OFFERED_BY_MODULE, offer->folder, offer->module, 0});
    safety_note(replay, obstacle, offer->module,
                unsafe ? unsafe : write_access_to_code(&replay->access, file));
}
