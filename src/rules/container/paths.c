/* A process with mounts of its own gets no word on them unless they may bear on the finding. */
#include "rules/container/paths.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"
#include "model/path_list.h"
#include "rules/remedy.h"

static struct strings paths_of_finding(struct context *it)
{
    const struct finding *finding = &it->finding;
    const char *const all[] = {finding->subject, finding_fact(finding, "path"),
                               finding_fact(finding, "needed_by"), process_name(it->process)};
    struct strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (text_starts(all[i], "/") && !strings_contain(&paths, all[i]) &&
            !known_object_is(all[i], KNOWN_CONTAINER_RUNTIME))
            vec_add(it->arena, &paths, all[i]);
    return paths;
}

static bool differs_from_host(struct context *it, const struct strings *paths)
{
    vec_each (path, paths)
        if (!text_equal(container_host_path(it->arena, &it->process->container, *path), *path))
            return true;
    return false;
}

static void describe_origin(struct context *it, const struct process *runtime)
{
    const char *image = it->process->container.image;
    add_evidence(it, "It ran in a container%s%s%s%s: the paths here are the container's.",
                 runtime ? " of " : "", runtime ? path_base(process_name(runtime)) : "",
                 image ? ", with the image " : "", image ? brief(it, image) : "");
}

static void describe_binds(struct context *it, const struct strings *paths)
{
    const struct container *container = &it->process->container;
    struct strings points = {0};
    vec_each (path, paths) {
        const struct container_mount *mount = container_mount_of(container, *path);
        if (!container_has_bound(container, *path) || strings_contain(&points, mount->point))
            continue;
        vec_add(it->arena, &points, mount->point);
        if (!text_equal(mount->point, mount->host_path))
            add_evidence(it, "%s is the host's %s, bound into it.", brief(it, mount->point),
                         brief(it, mount->host_path));
        else if (mount->point[1])
            add_evidence(it, "%s is the host's, bound into it.", brief(it, mount->point));
    }
}

static const struct unbound_path *unbound_of_finding(struct context *it)
{
    static const char *const facts[] = {"path", "library", "command", "module"};
    const struct unbound_path *unbound = NULL;
    for (size_t i = 0; !unbound && i < COUNT_OF(facts); i++)
        unbound = container_unbound(&it->process->container, finding_fact(&it->finding, facts[i]));
    return unbound;
}

/* The host's system would break an image that it was bound into. */
static void describe_unbound(struct context *it, const struct process *runtime,
                             const struct unbound_path *unbound)
{
    add_evidence(it, "The host has %s, but the container does not see it.",
                 brief(it, unbound->host_path));
    if (path_is_systems(arena_printf(it->arena, "%s/", unbound->host_path)))
        return;
    struct strings others = it->finding.fix;
    const char *option = remedy_bind_option(it, runtime, unbound->bind_source);
    it->finding.fix = (struct strings){0};
    if (option)
        add_fix(it, "give %s this option: %s", path_base(process_name(runtime)), option);
    else
        add_fix(it, "bind %s into the container", brief(it, unbound->bind_source));
    if (unbound->directory)
        add_fix(it, "and make %s the working folder inside, or give the file's full path",
                brief(it, unbound->directory));
    if (!remedy_is_empty(&it->finding.remedy))
        strings_append(it->arena, &it->finding.fix, &others);
}

/* A runtime binds the home folder, and Python prefers what is installed there to the image's. */
static void describe_user_site(struct context *it, const struct strings *paths)
{
    const struct container *container = &it->process->container;
    if (!container_has_brought(container, it->process->path) ||
        text_equal(finding_fact(&it->finding, "variable"), "PYTHONNOUSERSITE"))
        return;
    vec_each (folder, &it->process->python.folders)
        vec_each (path, paths)
            if (folder->origin == FOLDER_USER_SITE && path_is_within(*path, folder->path) &&
                container_has_bound(container, *path)) {
                add_evidence(it, "The image's Python took a package from the host's %s.",
                             brief(it, folder->path));
                return add_fix(it, "if the image has that package too, export PYTHONNOUSERSITE=1 "
                                   "in the container");
            }
}

/* The environment that the runtime was given. */
static const struct strings *host_environment(struct context *it, const struct process *runtime)
{
    const struct process *outside = runtime ? runtime : it->process;
    while (!runtime && outside && outside->container.mounts.count && !outside->changed_root)
        outside = process_starter(&it->evidence->processes, outside);
    return outside && outside != it->process ? &outside->private_environment : NULL;
}

/* Python finds modules at any depth below an entry, and the loader only within it. */
static bool leads_to(struct context *it, const char *name, const char *entry, const char *path)
{
    return path_is_within(path, entry) &&
           (text_equal(name, "PYTHONPATH") ||
            !strchr(path_moved(it->arena, path, entry, "/") + 1, '/'));
}

/* An entry of the host's value that came along, and that led to one of the host's files. */
static const char *leaked_entry(struct context *it, const char *name, const char *hosts,
                                const char *own, const struct strings *paths)
{
    struct strings before = path_list_entries(it->arena, name, hosts),
                   after = path_list_entries(it->arena, name, own);
    vec_each (entry, &after)
        vec_each (path, paths)
            if (strings_contain(&before, *entry) && !text_equal(*path, process_name(it->process)) &&
                container_has_bound(&it->process->container, *path) &&
                leads_to(it, name, *entry, *path))
                return *entry;
    return NULL;
}

/* A finding also names a variable that its fix only adds to. */
static bool blames_value(struct context *it, const char *name, const char *value)
{
    const char *fixed = strings_value(&it->finding.remedy.variables, name);
    return text_equal(finding_fact(&it->finding, "variable"), name) &&
           !(fixed && strstr(fixed, value)) && !text_equal(name, "LD_LIBRARY_PATH") &&
           !text_equal(name, "PATH");
}

static void describe_leaks(struct context *it, const struct strings *hosts,
                           const struct strings *paths)
{
    static const char *const lists[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH"};
    const struct strings searched = {(const char **)lists, COUNT_OF(lists), 0};
    vec_each (variable, &it->process->private_environment) {
        const char *name = text_variable_name(it->arena, *variable),
                   *own = strings_value(&it->process->private_environment, name),
                   *outside = strings_value(hosts, name);
        if (!own || !outside || !*outside)
            continue;
        const char *entry =
            strings_contain(&searched, name) ? leaked_entry(it, name, outside, own, paths) : NULL;
        if (!entry && !(text_equal(own, outside) && blames_value(it, name, own)))
            continue;
        add_evidence(it, "%s leaked in from the host%s%s.", brief(it, name),
                     entry ? ", with its entry " : "", entry ? brief(it, entry) : "");
        if (remedy_is_empty(&it->finding.remedy))
            add_fix(it, "if it is not meant for the container, unset %s before you start that",
                    brief(it, name));
    }
}

void container_describe_paths(struct context *it)
{
    const struct container *container = &it->process->container;
    if (!container->mounts.count ||
        (process_is_container_runtime(it->process) && !container_has_image(container)))
        return;
    const struct process *runtime = process_runtime(&it->evidence->processes, it->process);
    const struct strings paths = paths_of_finding(it), *hosts = host_environment(it, runtime);
    const struct unbound_path *unbound = unbound_of_finding(it);
    if (!runtime && !unbound && !container_has_image(container) && !differs_from_host(it, &paths))
        return;
    describe_origin(it, runtime);
    struct strings named = {0};
    const char *offered = finding_fact(&it->finding, "other_path");
    strings_append(it->arena, &named, &paths);
    if (offered)
        vec_add(it->arena, &named, offered);
    describe_binds(it, &named);
    describe_user_site(it, &paths);
    if (unbound)
        describe_unbound(it, runtime, unbound);
    if (hosts)
        describe_leaks(it, hosts, &paths);
}
