/* The auditor sees a dlopen begin, never its result. It worked if its file was then mapped and
 * initialised. */
#include "load/inquest.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

void inquest_close(struct inquest *inquest)
{
    shelf_close(&inquest->shelf);
}

const char *inquest_variable(const struct inquest *inquest, const char *name)
{
    return strings_value(&inquest->process->private_environment, name);
}

/* Of two settings getenv takes the first, and the loader the last. */
static const char *loader_variable(const struct inquest *inquest, const char *name)
{
    vec_each_reversed (it, &inquest->process->private_environment)
        if (text_starts(*it, name) && (*it)[strlen(name)] == '=')
            return *it + strlen(name) + 1;
    return NULL;
}

/* File capabilities count too, except for root, who gains nothing by them. */
static bool gains_privileges(const struct library *program, const char *path)
{
    struct statvfs mount;
    return (program->changes_identity ||
            (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)) &&
           statvfs(path, &mount) == 0 && !(mount.f_flag & ST_NOSUID);
}

/* ld.so [OPTION...] PROGRAM */
static const char *program_of_loader(struct inquest *inquest, struct scene *scene)
{
    static const char *const with_value[] = {
        "--library-path",        "--preload", "--audit",
        "--inhibit-rpath",       "--argv0",   "--glibc-hwcaps-mask",
        "--glibc-hwcaps-prepend"};
    const struct strings options = {(const char **)with_value, COUNT_OF(with_value), 0};
    const struct strings *words = &inquest->process->arguments;
    for (size_t i = 1; i < words->count; i++) {
        if (!text_starts(words->at[i], "--"))
            return path_from(inquest->arena, scene->directory, words->at[i]);
        if (!strings_contain(&options, words->at[i]) || ++i == words->count)
            continue;
        if (text_equal(words->at[i - 1], "--library-path")) {
            scene->library_path = words->at[i];
            scene->path_is_argument = true;
        }
        if (text_equal(words->at[i - 1], "--preload"))
            scene->preload = words->at[i];
    }
    return NULL;
}

static const char *find_loader(struct inquest *inquest, struct scene *scene)
{
    const struct library *program = shelf_get(&inquest->shelf, scene->program);
    if (inquest->process->image.kind == IMAGE_LOADER) {
        const char *loader = scene->program;
        scene->program = program_of_loader(inquest, scene);
        return scene->program ? loader : NULL;
    }
    scene->secure = gains_privileges(program, scene->program);
    scene->hostless = !program->interpreter && program->abi && program->layout.type == ET_DYN &&
                      !(program->flags_1 & DF_1_PIE) && !inquest->process->pid;
    return scene->hostless ? program->abi->loader : program->interpreter;
}

bool inquest_took_hold(const struct object *object)
{
    return object->path && (!object->opened_later || object->init_order);
}

static void index_objects(struct inquest *inquest)
{
    vec_each (object, &inquest->process->objects) {
        const char *identity =
            inquest_took_hold(object) ? shelf_get(&inquest->shelf, object->path)->identity : NULL;
        if (identity)
            map_mark(inquest->arena, &inquest->held, identity);
    }
}

const char *inquest_error_of(const struct process *process, int call)
{
    const struct call *it = &process->calls.at[call];
    for (const struct call *next = it + 1; next < process->calls.at + process->calls.count; next++)
        if (next->thread == it->thread)
            return next->kind == CALL_DLERROR ? next->text : NULL;
    return NULL;
}

bool inquest_set_scene(struct inquest *inquest)
{
    const struct process *process = inquest->process;
    const char *binds_now = loader_variable(inquest, "LD_BIND_NOW");
    struct scene scene = {.program = process->path,
                          .directory = process->directory,
                          .library_path = loader_variable(inquest, "LD_LIBRARY_PATH"),
                          .preload = loader_variable(inquest, "LD_PRELOAD"),
                          .binds_now = binds_now && *binds_now};
    const char *loader = scene.program ? find_loader(inquest, &scene) : NULL;
    const struct abi *abi = loader ? shelf_get(&inquest->shelf, scene.program)->abi : NULL;
    if (!abi)
        return false;
    /* The kernel resolves the program's links; the loader resolves none. */
    const char *real = file_real_path(inquest->arena, scene.program);
    bool by_kernel = real && !scene.hostless && scene.program == process->path;
    scene.origin = path_folder(inquest->arena, by_kernel ? real : scene.program);
    scene.loader = loader_read(&inquest->shelf, path_from(inquest->arena, scene.directory, loader),
                               abi, scene.directory, inquest_variable(inquest, "GLIBC_TUNABLES"));
    inquest->scene = scene;
    inquest->worked = arena_alloc(inquest->arena, process->calls.count);
    return true;
}

static bool is_load(const struct call *call)
{
    return call->kind == CALL_DLOPEN && call->text && *call->text;
}

static struct node *open_as(struct link *link, const struct call *call)
{
    struct node *caller = call->caller ? link_at(link, call->caller) : NULL;
    return link_open(link, caller && caller->library ? caller : link->program, call->text,
                     call->directory);
}

static void settle(struct link *link, struct node *root, int call, int flags, size_t first)
{
    if (root->index >= first)
        root->call = call;
    if (!(flags & RTLD_GLOBAL) || root->global)
        return;
    struct nodes closure = link_closure(link, root);
    vec_each (node, &closure)
        (*node)->global = true;
}

/* libc loads NSS and iconv modules without dlopen, and a forked child inherits its objects. */
static void adopt(struct inquest *inquest, struct link *link, size_t *adopted, size_t count)
{
    const struct objects *objects = &inquest->process->objects;
    for (; *adopted < count && *adopted < objects->count; ++*adopted) {
        const char *path = objects->at[*adopted].path;
        if (inquest_took_hold(&objects->at[*adopted]) && *path == '/' && !link_at(link, path) &&
            shelf_get(&inquest->shelf, path)->abi)
            link_open(link, link->program, path, NULL)->adopted = true;
    }
}

static size_t objects_after(const struct process *process, size_t call)
{
    while (++call < process->calls.count)
        if (is_load(&process->calls.at[call]))
            return process->calls.at[call].objects_before;
    return process->objects.count;
}

static bool has_fatal_trouble(struct link *link, size_t first)
{
    struct troubles troubles = troubles_find(link, first);
    vec_each (trouble, &troubles)
        if (!trouble->deferred)
            return true;
    return false;
}

/* An object without constructors may never be seen to be initialised, so the model decides. */
static bool did_work(struct inquest *inquest, struct link *link, int index, size_t first)
{
    const struct process *process = inquest->process;
    const struct object *mapped = NULL;
    bool initialised = false;
    size_t end = objects_after(process, index);
    for (size_t i = process->calls.at[index].objects_before; i < end && i < process->objects.count;
         i++) {
        const struct object *object = &process->objects.at[i];
        initialised |= object->init_order != 0;
        if (object->path &&
            shelf_get(&inquest->shelf, object->path) == link->nodes.at[first]->library)
            mapped = object;
    }
    return mapped && (initialised || (!mapped->unloaded && !inquest_error_of(process, index) &&
                                      !has_fatal_trouble(link, first)));
}

static void follow_call(struct inquest *inquest, struct link *link, int index,
                        const struct observer *observer)
{
    const struct process *process = inquest->process;
    const struct call *call = &process->calls.at[index];
    size_t first = link->nodes.count;
    struct node *root = open_as(link, call);
    bool worked = inquest->worked[index] =
        root->index < first || did_work(inquest, link, index, first);
    if (worked)
        settle(link, root, index, call->flags, first);
    /* What loads at a later attempt is no obstacle. A truncated file can load, and kill later. */
    bool suspect =
        worked ? process->outcome.ending == ENDING_SIGNAL && troubles_of_files(link, first).count
               : !root->library || !map_get(&inquest->held, root->library->identity);
    if (observer && suspect && !(call->flags & RTLD_NOLOAD))
        observer->failed(observer->context, link, index, first);
    if (!worked)
        link_truncate(link, first);
}

struct link *inquest_follow(struct inquest *inquest, const struct observer *observer)
{
    const struct process *process = inquest->process;
    struct link *link = link_start(inquest->arena, &inquest->scene);
    size_t adopted = 0;
    index_objects(inquest);
    vec_each (call, &process->calls) {
        if (!is_load(call))
            continue;
        adopt(inquest, link, &adopted, call->objects_before);
        follow_call(inquest, link, (int)(call - process->calls.at), observer);
    }
    adopt(inquest, link, &adopted, process->objects.count);
    return link;
}

struct replay inquest_replay(struct inquest *inquest, const struct scene *scene, int call)
{
    struct link *link = link_start(inquest->arena, scene);
    struct replay replay = {link, 0, troubles_find(link, 0)};
    for (int i = 0; i <= call; i++) {
        const struct call *earlier = &inquest->process->calls.at[i];
        if (!is_load(earlier) || (i < call && !inquest->worked[i]))
            continue;
        replay.first = link->nodes.count;
        settle(link, open_as(link, earlier), i, earlier->flags, replay.first);
    }
    if (call == AT_START)
        return replay;
    struct troubles later = troubles_find(link, replay.first);
    vec_each (trouble, &later) {
        trouble->deferred &=
            (inquest->process->calls.at[call].flags & RTLD_BINDING_MASK) == RTLD_LAZY;
        vec_add(inquest->arena, &replay.troubles, *trouble);
    }
    return replay;
}
