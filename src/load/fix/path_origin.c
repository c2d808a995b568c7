/* Compares a process's environment with those of the processes that led to it. */
#include "load/fix/path_origin.h"

#include <string.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"
#include "load/fix/modulefiles.h"
#include "load/fix/safety.h"
#include "load/fix/script.h"
#include "model/known_object.h"
#include "model/path_list.h"

enum { PREFIX_DEPTH = 4 };

/* The program that this one replaced by exec, or else its parent. */
static const struct process *predecessor(const struct load_replay *replay,
                                         const struct process *process)
{
    if (!replay->run)
        return NULL;
    for (const struct process *it = process; it > replay->run->at;) {
        it--;
        if (it->pid == process->pid || it->pid == process->parent_pid)
            return it;
    }
    return NULL;
}

static const char *value_in(const struct process *process, const char *variable)
{
    const char *value = strings_value(&process->private_environment, variable);
    return value ? value : "";
}

static bool has_entry(struct arena *arena, const struct process *process, const char *variable,
                      const char *entry)
{
    struct strings entries = path_list_entries(arena, variable, value_in(process, variable));
    return strings_contain(&entries, entry);
}

static struct assignment assignment_in(struct load_replay *replay, const struct process *process,
                                       const char *variable)
{
    const char *script = script_of(replay->arena, process);
    if (script)
        return script_assignment(replay->arena, process, variable);
    const struct process *caller = predecessor(replay, process);
    script = caller ? script_of(replay->arena, caller) : NULL;
    return (struct assignment){.script = script ? arena_printf(replay->arena, "%s (run by %s)",
                                                               path_base(process->path), script)
                                                : process->path};
}

static const char *installation_of(struct load_replay *replay, const char *path)
{
    static const char *const marks[][2] = {{"conda-meta", "the conda environment"},
                                           {"pyvenv.cfg", "the Python environment"},
                                           {".spack", "the Spack package"},
                                           {"easybuild", "the EasyBuild package"}};
    struct arena *arena = replay->arena;
    for (int depth = 0; depth < PREFIX_DEPTH && strlen(path = path_folder(arena, path)) > 1;
         depth++) {
        if (text_equal(path, load_replay_getenv(replay, "CONDA_PREFIX")))
            return arena_printf(arena, "the active conda environment %s (CONDA_PREFIX)", path);
        for (size_t i = 0;
             i < COUNT_OF(marks) && !text_equal(path, load_replay_getenv(replay, "HOME")); i++)
            if (root_access(replay->files.root, path_from(arena, path, marks[i][0]), F_OK) == 0)
                return arena_printf(arena, "%s %s", marks[i][1], path);
        vec_each (variable, &replay->process->private_environment) {
            const char *name = text_variable_name(arena, *variable);
            if (modulefiles_names_prefix(name) && text_equal(*variable + strlen(name) + 1, path))
                return arena_printf(arena, "the prefix that %s names", name);
        }
    }
    return NULL;
}

void path_origin_installation(struct load_replay *replay, struct obstacle *obstacle,
                              const char *path)
{
    const char *folder =
        root_real_path(replay->arena, replay->files.root, path_folder(replay->arena, path));
    if (folder && strstr(path, "/../"))
        path = path_from(replay->arena, folder, path_base(path));
    const char *installation = installation_of(replay, path);
    if (installation)
        obstacle_note(replay->arena, obstacle,
                      (struct clue){CLUE_INSTALLATION, path, installation, 0});
}

void path_origin_explain(struct load_replay *replay, struct obstacle *obstacle,
                         const char *variable, const char *entry, const char *path)
{
    struct arena *arena = replay->arena;
    for (const struct process *it = replay->process; (it = predecessor(replay, it));) {
        if (has_entry(arena, it, variable, entry))
            continue;
        struct assignment by = assignment_in(replay, it, variable);
        obstacle_note(arena, obstacle,
                      (struct clue){CLUE_SET_BY_SCRIPT, entry, by.script, by.line});
        break;
    }
    const char *module = modulefiles_setting(replay, entry);
    if (module)
        obstacle_note(arena, obstacle, (struct clue){CLUE_SET_BY_MODULE, entry, module, 0});
    path_origin_installation(replay, obstacle, path);
}

void path_origin_unexported(struct load_replay *replay, struct obstacle *obstacle,
                            const char *variable)
{
    for (const struct process *it = replay->process;
         !*value_in(it, variable) && (it = predecessor(replay, it));) {
        struct assignment by = assignment_in(replay, it, variable);
        if (by.unexported && !*value_in(it, variable))
            obstacle_note(replay->arena, obstacle,
                          (struct clue){CLUE_NOT_EXPORTED, variable, by.script, by.line});
    }
}

void path_origin_limit(struct load_replay *replay, struct obstacle *obstacle, const char *option)
{
    struct assignment by = {0};
    for (const struct process *it = replay->process; it && !by.line; it = predecessor(replay, it)) {
        if (script_of(replay->arena, it))
            by = script_limit(replay->arena, it, option);
    }
    obstacle_note(replay->arena, obstacle,
                  (struct clue){CLUE_LIMIT_LOWERED, option, by.line ? by.script : NULL, by.line});
}

struct drops path_origin_dropped(struct load_replay *replay, const char *variable)
{
    struct arena *arena = replay->arena;
    struct drops drops = {0};
    struct map seen = {0};
    for (const struct process *it = replay->process; (it = predecessor(replay, it));) {
        struct strings entries = path_list_entries(arena, variable, value_in(it, variable));
        vec_each (entry, &entries) {
            if (!map_mark(arena, &seen, *entry) ||
                has_entry(arena, replay->process, variable, *entry))
                continue;
            struct assignment by = assignment_in(replay, it, variable);
            vec_add(arena, &drops, {path_from(arena, it->directory, *entry), by.script, by.line});
        }
    }
    return drops;
}

const char *path_origin_edit(struct arena *arena, const char *list, const struct change *change)
{
    struct strings entries = path_list_entries(arena, change->variable, list), edited = {0};
    if (change->front)
        vec_add(arena, &edited, change->front);
    vec_each (entry, &entries)
        if (!text_equal(*entry, change->removed) && !text_equal(*entry, change->front))
            vec_add(arena, &edited, *entry);
    if (change->back)
        vec_add(arena, &edited, change->back);
    return edited.count ? strings_join(arena, &edited, ":") : NULL;
}

/* As by env -i, or a launcher that passes a list of its own. */
static bool got_new_environment(struct arena *arena, const struct process *earlier,
                                const struct process *later)
{
    size_t kept = 0;
    vec_each (it, &earlier->private_environment)
        kept += strings_value(&later->private_environment, text_variable_name(arena, *it)) != NULL;
    return 2 * kept < earlier->private_environment.count;
}

/* Whether a change made above `earlier` survives what that process did to the variable. */
static bool passes_through(struct load_replay *replay, const struct process *earlier,
                           const struct process *later, const struct change *change)
{
    const char *before = value_in(earlier, change->variable),
               *after = value_in(later, change->variable);
    struct arena *arena = replay->arena;
    if (text_equal(before, after) && *before)
        return true;
    if (text_equal(before, after))
        return !got_new_environment(arena, earlier, later) &&
               !assignment_in(replay, earlier, change->variable).unsets;
    if (change->removed && !has_entry(arena, earlier, change->variable, change->removed))
        return false;
    if (change->front)
        return *before && text_starts(after, before);
    return *before ? strstr(after, before) != NULL
                   : assignment_in(replay, earlier, change->variable).keeps;
}

void path_origin_change(struct load_replay *replay, struct obstacle *obstacle, struct change change)
{
    struct arena *arena = replay->arena;
    const struct process *top = replay->process;
    for (const struct process *earlier; !change.script && (earlier = predecessor(replay, top));
         top = earlier) {
        if (passes_through(replay, earlier, top, &change))
            continue;
        change.script = script_of(arena, earlier);
        change.by_program = !change.script || !known_object_is(earlier->path, KNOWN_SHELL);
        if (!change.script)
            change.script = assignment_in(replay, earlier, change.variable).script;
    }
    const struct process *changed = change.script ? replay->process : top;
    change.value = path_origin_edit(arena, value_in(changed, change.variable), &change);
    if (!change.unsafe)
        change.unsafe = safety_of_change(replay, &change);
    vec_add(arena, &obstacle->changes, change);
}
