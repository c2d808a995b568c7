/* Compares a process's environment with those of the processes that led to it. */
#include "ldso/lineage.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ldso/exec.h"
#include "ldso/modules.h"

enum { SCRIPT_LIMIT = 1 << 18, PREFIX_DEPTH = 4 };

/* The program that this one replaced by exec, or else its parent. */
static const struct process *predecessor(const struct inquest *inquest,
                                         const struct process *process)
{
    if (!inquest->family)
        return NULL;
    for (const struct process *it = process; it > inquest->family->at;) {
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

static struct strings entries_of(struct arena *arena, const char *variable, const char *list)
{
    const char *separators = text_equal(variable, "LD_PRELOAD")        ? " :"
                             : text_equal(variable, "LD_LIBRARY_PATH") ? ":;"
                                                                       : ":";
    return text_split(arena, list && *list ? list : NULL, separators);
}

static bool has_entry(struct arena *arena, const struct process *process, const char *variable,
                      const char *entry)
{
    struct strings entries = entries_of(arena, variable, value_in(process, variable));
    return strings_contain(&entries, entry);
}

struct assignment {
    const char *script;
    int line;
    bool keeps; /* it extends the value that it was given */
};

static struct assignment assignment_in(struct arena *arena, const struct process *process,
                                       const char *variable)
{
    const char *script = exec_script_of(arena, process);
    struct assignment found = {.script = script ? script : process->path};
    struct strings lines =
        text_split(arena, script ? file_read(arena, script, SCRIPT_LIMIT, NULL) : NULL, "\n");
    const char *sets = arena_printf(arena, "%s=", variable);
    const char *unsets = arena_printf(arena, "unset %s", variable);
    vec_each (line, &lines) {
        const char *at = strstr(*line, sets);
        if ((*line)[strspn(*line, " \t")] == '#' || (!at && !strstr(*line, unsets)))
            continue;
        found.line = (int)(line - lines.at) + 1;
        found.keeps = at && strstr(at + strlen(sets), variable);
        if (!found.keeps)
            break;
    }
    return found;
}

static const char *installation_of(struct inquest *inquest, const char *path)
{
    static const char *const marks[][2] = {{"conda-meta", "the conda environment"},
                                           {"pyvenv.cfg", "the Python environment"},
                                           {".spack", "the Spack package"},
                                           {"easybuild", "the EasyBuild package"}};
    struct arena *arena = inquest->arena;
    for (int depth = 0; depth < PREFIX_DEPTH && strlen(path = path_folder(arena, path)) > 1;
         depth++) {
        if (text_equal(path, inquest_variable(inquest, "CONDA_PREFIX")))
            return arena_printf(arena, "the active conda environment %s (CONDA_PREFIX)", path);
        for (size_t i = 0;
             i < COUNT_OF(marks) && !text_equal(path, inquest_variable(inquest, "HOME")); i++)
            if (access(path_from(arena, path, marks[i][0]), F_OK) == 0)
                return arena_printf(arena, "%s %s", marks[i][1], path);
        vec_each (variable, &inquest->process->private_environment) {
            const char *name = arena_strndup(arena, *variable, strcspn(*variable, "="));
            if (modules_names_prefix(name) && text_equal(*variable + strlen(name) + 1, path))
                return arena_printf(arena, "the prefix that %s names", name);
        }
    }
    return NULL;
}

void lineage_explain(struct inquest *inquest, struct obstacle *obstacle, const char *variable,
                     const char *entry, const char *path)
{
    struct arena *arena = inquest->arena;
    for (const struct process *it = inquest->process; (it = predecessor(inquest, it));) {
        if (has_entry(arena, it, variable, entry))
            continue;
        struct assignment by = assignment_in(arena, it, variable);
        obstacle_note(arena, obstacle,
                      (struct clue){CLUE_SET_BY_SCRIPT, entry, by.script, by.line});
        break;
    }
    const char *module = modules_setting(inquest, entry);
    const char *installation = installation_of(inquest, path);
    if (module)
        obstacle_note(arena, obstacle, (struct clue){CLUE_SET_BY_MODULE, entry, module, 0});
    if (installation)
        obstacle_note(arena, obstacle, (struct clue){CLUE_INSTALLATION, entry, installation, 0});
}

struct drops lineage_dropped(struct inquest *inquest, const char *variable)
{
    struct arena *arena = inquest->arena;
    struct drops drops = {0};
    struct map seen = {0};
    for (const struct process *it = inquest->process; (it = predecessor(inquest, it));) {
        struct strings entries = entries_of(arena, variable, value_in(it, variable));
        vec_each (entry, &entries) {
            if (!map_mark(arena, &seen, *entry) ||
                has_entry(arena, inquest->process, variable, *entry))
                continue;
            struct assignment by = assignment_in(arena, it, variable);
            vec_add(arena, &drops, {path_from(arena, it->directory, *entry), by.script, by.line});
        }
    }
    return drops;
}

const char *lineage_edit(struct arena *arena, const char *list, const struct change *change)
{
    struct strings entries = entries_of(arena, change->variable, list), edited = {0};
    if (change->front)
        vec_add(arena, &edited, change->front);
    vec_each (entry, &entries)
        if (!text_equal(*entry, change->removed))
            vec_add(arena, &edited, *entry);
    if (change->back)
        vec_add(arena, &edited, change->back);
    return edited.count ? strings_join(arena, &edited, ":") : NULL;
}

/* Whether a change made above `earlier` survives what that process did to the variable. */
static bool passes_through(struct arena *arena, const struct process *earlier,
                           const struct process *later, const struct change *change)
{
    const char *before = value_in(earlier, change->variable),
               *after = value_in(later, change->variable);
    if (text_equal(before, after))
        return true;
    if (change->removed && !has_entry(arena, earlier, change->variable, change->removed))
        return false;
    if (change->front)
        return *before && text_starts(after, before);
    return *before ? strstr(after, before) != NULL
                   : assignment_in(arena, earlier, change->variable).keeps;
}

void lineage_change(struct inquest *inquest, struct obstacle *obstacle, struct change change)
{
    struct arena *arena = inquest->arena;
    const struct process *top = inquest->process;
    for (const struct process *earlier; !change.script && (earlier = predecessor(inquest, top));) {
        if (passes_through(arena, earlier, top, &change))
            top = earlier;
        else
            change.script = assignment_in(arena, earlier, change.variable).script;
    }
    change.value = lineage_edit(arena, value_in(top, change.variable), &change);
    vec_add(arena, &obstacle->changes, change);
}
