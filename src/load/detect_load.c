/* Obstacles in the loader. The model names them, and the loader's message, where there is one,
 * says which of them it met. If the two disagree, the message is believed. */
#include <dlfcn.h>
#include <string.h>

#include "base/text.h"
#include "ldso/room.h"
#include "load/absence.h"
#include "load/complaint.h"
#include "load/detect.h"
#include "load/nearmiss.h"

enum { OTHERS_LIMIT = 16 };

static bool agrees(const struct trouble *trouble, const struct complaint *complaint)
{
    if (!complaint->kind)
        return complaint->message && trouble->kind == OBSTACLE_VERSION &&
               strstr(complaint->message, "check_match");
    if (complaint->kind == OBSTACLE_SYMBOL || complaint->kind == OBSTACLE_VERSION)
        return text_equal(trouble->name, complaint->name);
    return trouble->provider && trouble->kind != OBSTACLE_SYMBOL &&
           trouble->kind != OBSTACLE_VERSION &&
           text_equal(path_base(trouble->provider->name), path_base(complaint->object));
}

/* A foreign libc is behind whatever else goes wrong. */
static const struct trouble *choose(const struct troubles *troubles,
                                    const struct complaint *complaint)
{
    const struct trouble *named = NULL, *fatal = NULL;
    vec_each_reversed (it, troubles) {
        if (it->kind == OBSTACLE_LIBC && !it->deferred && complaint->kind != OBSTACLE_LIBRARY)
            return it;
        named = agrees(it, complaint) ? it : named;
        fatal = it->deferred ? fatal : it;
    }
    return complaint->kind || named ? named : fatal;
}

static void add_others(struct arena *arena, const struct troubles *troubles,
                       const struct trouble *trouble, struct obstacle *obstacle)
{
    vec_each (it, troubles)
        if (it->kind == trouble->kind && it->deferred <= trouble->deferred &&
            obstacle->others.count < OTHERS_LIMIT && !text_equal(it->name, trouble->name) &&
            !strings_contain(&obstacle->others, it->name))
            vec_add(arena, &obstacle->others, it->name);
}

static struct obstacle of_trouble(struct link *link, const struct troubles *troubles,
                                  const struct trouble *trouble)
{
    struct obstacle obstacle = {.kind = trouble->kind,
                                .name = trouble->name,
                                .version = trouble->version,
                                .chain = link_chain(link->arena, trouble->needer)};
    add_others(link->arena, troubles, trouble, &obstacle);
    if (trouble->provider) {
        obstacle.file = trouble->provider->file;
        obstacle.library = trouble->provider->name;
    }
    if (trouble->provider && trouble->kind == OBSTACLE_LIBRARY)
        absence_passed_over(link->arena, link, trouble->provider, &obstacle);
    return obstacle;
}

static struct obstacle of_node(struct link *link, enum obstacle_kind kind, const struct node *node)
{
    if (!node)
        return (struct obstacle){0};
    return (struct obstacle){.kind = kind,
                             .name = node->name,
                             .file = node->file,
                             .chain = link_chain(link->arena, node->parent)};
}

static struct node *node_called(struct link *link, const char *name)
{
    struct node *node = name ? link_named(link, name) : NULL;
    if (node || !name)
        return node;
    node = link_at(link, name);
    /* The program goes by its argv[0], and a library by a path from an earlier directory. */
    vec_each_reversed (it, &link->nodes)
        if (!node && (*it)->library && text_equal(path_base((*it)->file.path), path_base(name)))
            node = *it;
    return node;
}

static struct obstacle of_complaint(struct inquest *inquest, struct link *link, size_t first,
                                    const struct complaint *complaint)
{
    struct node *node = node_called(link, complaint->object);
    struct obstacle obstacle = {0};
    if (complaint->kind == OBSTACLE_SIZE)
        return room_check_link(inquest, link, true, &obstacle) ? obstacle : (struct obstacle){0};
    if (complaint->kind == OBSTACLE_STATIC_TLS && !node)
        node = room_tls_overflow(inquest, link, first);
    obstacle = of_node(link, complaint->kind, node);
    obstacle.kind = complaint->kind;
    obstacle.name = complaint->name;
    obstacle.version = complaint->version;
    if (complaint->kind == OBSTACLE_SYMBOL || complaint->kind == OBSTACLE_VERSION) {
        const struct node *needer = complaint->needer ? node_called(link, complaint->needer) : node;
        obstacle.chain = link_chain(link->arena, needer ? needer : link->program);
    }
    if (complaint->kind == OBSTACLE_SYMBOL || complaint->kind == OBSTACLE_LIBRARY)
        obstacle.file = (struct copy){0};
    else if (!node)
        obstacle.file.path = complaint->object;
    return obstacle;
}

static struct obstacle diagnose(struct inquest *inquest, struct link *link, size_t first,
                                const struct troubles *troubles, const char *message)
{
    struct complaint complaint = complaint_parse(inquest->arena, message);
    const struct trouble *trouble = choose(troubles, &complaint);
    struct obstacle obstacle = {0};
    if (trouble)
        obstacle = of_trouble(link, troubles, trouble);
    else if (complaint.kind)
        obstacle = of_complaint(inquest, link, first, &complaint);
    else if (!room_check_link(inquest, link, false, &obstacle))
        obstacle = (struct obstacle){0};
    obstacle.message = message;
    return obstacle;
}

static void add_deferred(struct detection *detection, struct link *link,
                         const struct troubles *troubles, int call)
{
    bool preload = false, symbol = false;
    vec_each (it, troubles) {
        bool of_file = it->provider && !node_is_sound(it->provider);
        bool *done = of_file ? &preload : &symbol;
        if (!it->deferred || *done || (of_file && !node_is_preloaded(it->provider)))
            continue;
        *done = true;
        detect_add(detection, of_trouble(link, troubles, it),
                   of_file ? OCCASION_PRELOAD : OCCASION_FIRST_CALL, call);
    }
}

/* A plug-in may take any symbol from its host, unless its version names another file. */
static void excuse_host_symbols(struct detection *detection, struct link *link,
                                struct troubles *troubles)
{
    vec_each (it, troubles)
        it->deferred |= it->kind == OBSTACLE_SYMBOL && !it->provider;
    add_deferred(detection, link, troubles, AT_START);
    vec_each (obstacle, &detection->obstacles)
        if (obstacle->occasion == OCCASION_FIRST_CALL && !obstacle->version)
            obstacle->occasion = OCCASION_NO_HOST;
}

void detect_at_start(struct detection *detection, struct link *link, bool thorough)
{
    struct inquest *inquest = detection->inquest;
    const struct process *process = inquest->process;
    const char *message =
        process->outcome.stage <= STAGE_LOAD ? process->loading.loader_message : NULL;
    struct troubles troubles = thorough ? troubles_find(link, 0) : troubles_of_files(link, 0);
    if (link->scene.hostless)
        excuse_host_symbols(detection, link, &troubles);
    struct obstacle obstacle = diagnose(inquest, link, 0, &troubles, message);
    if (!obstacle.kind && link->scene.hostless)
        obstacle = of_node(link, OBSTACLE_EXECUTABLE_STACK, room_stack_refusal(inquest, link, 0));
    /* A program that got further shows that the model is wrong, or that files have changed. */
    if (thorough || obstacle.file.flaw == FLAW_TRUNCATED)
        detect_add(detection, obstacle, OCCASION_START, AT_START);
    if (!obstacle.kind && !link->scene.hostless && (!process->pid || !process->traced) && thorough)
        add_deferred(detection, link, &troubles, AT_START);
    if (!obstacle.kind && link->scene.hostless)
        detect_add(detection,
                   of_node(link, OBSTACLE_STATIC_TLS, room_tls_overflow(inquest, link, 0)),
                   OCCASION_NO_HOST, AT_START);
}

static void on_failed_dlopen(void *context, struct link *link, int call, size_t first)
{
    struct detection *detection = context;
    struct inquest *inquest = detection->inquest;
    const struct process *process = inquest->process;
    const char *message = inquest_error_of(process, call);
    struct troubles troubles = troubles_find(link, first);
    vec_each (it, &troubles)
        it->deferred &= (process->calls.at[call].flags & RTLD_BINDING_MASK) == RTLD_LAZY;
    struct obstacle obstacle = diagnose(inquest, link, first, &troubles, message);
    if (!obstacle.kind)
        obstacle =
            of_node(link, OBSTACLE_EXECUTABLE_STACK, room_stack_refusal(inquest, link, first));
    if (!obstacle.kind)
        obstacle = of_node(link, OBSTACLE_STATIC_TLS, room_tls_overflow(inquest, link, first));
    obstacle.message = message;
    obstacle.attempt = detect_attempt(process, call);
    obstacle.attempt.error_read = message != NULL;
    obstacle.attempt.file_exists = link->nodes.at[first]->library || obstacle.copies.count;
    detect_add(detection, obstacle, OCCASION_DLOPEN, call);
}

/* A failed assertion names no object. */
static const struct node *asserting_node(struct link *link, const struct complaint *complaint)
{
    struct troubles troubles = troubles_find(link, 0);
    vec_each (it, &troubles)
        if (agrees(it, complaint))
            return it->needer;
    return NULL;
}

static void check_first_call(struct detection *detection, struct link *link)
{
    struct inquest *inquest = detection->inquest;
    const char *message = inquest->process->loading.loader_message;
    struct complaint complaint = complaint_parse(inquest->arena, message);
    const struct node *node =
        complaint.kind ? node_called(link, complaint.object) : asserting_node(link, &complaint);
    int call = node ? node->root->call : AT_START;
    struct replay replay = inquest_replay(inquest, &inquest->scene, call);
    const struct trouble *trouble = choose(&replay.troubles, &complaint);
    struct obstacle obstacle = trouble ? of_trouble(replay.link, &replay.troubles, trouble)
                                       : of_complaint(inquest, link, 0, &complaint);
    obstacle.message = message;
    detect_add(detection, obstacle, OCCASION_FIRST_CALL, call);
}

/* Asking for an optional symbol is normal, so only a near miss makes a failed dlsym an obstacle. */
static void check_dlsym(struct detection *detection, struct link *link)
{
    struct inquest *inquest = detection->inquest;
    const struct process *process = inquest->process;
    const struct call *call = vec_last(&process->calls);
    struct complaint complaint =
        complaint_parse(inquest->arena, call && call->kind == CALL_DLERROR ? call->text : NULL);
    const struct node *node =
        complaint.kind == OBSTACLE_SYMBOL ? node_called(link, complaint.object) : NULL;
    if (!node || !node_is_sound(node) || node->root == link->program)
        return;
    struct obstacle obstacle = of_node(link, OBSTACLE_SYMBOL, node);
    obstacle.name = complaint.name;
    obstacle.message = call->text;
    obstacle.attempt = detect_attempt(process, (int)(call - process->calls.at));
    obstacle.attempt.request = NULL;
    obstacle.attempt.error_read = true;
    nearmiss_spellings(inquest, node, &obstacle);
    if (obstacle.clues.count)
        detect_add(detection, obstacle, OCCASION_DLSYM, AT_START);
}

/* Opening a library that is already loaded adds no object, but is a fallback that worked. */
static void count_fallbacks(struct detection *detection)
{
    const struct inquest *inquest = detection->inquest;
    vec_each (it, &detection->obstacles) {
        size_t call = detection->calls.at[it - detection->obstacles.at];
        while (it->occasion == OCCASION_DLOPEN && !it->attempt.loaded_after &&
               ++call < inquest->process->calls.count)
            it->attempt.loaded_after = inquest->worked[call];
    }
}

void detect_later(struct detection *detection)
{
    const struct process *process = detection->inquest->process;
    struct link *link =
        inquest_follow(detection->inquest, &(struct observer){on_failed_dlopen, detection});
    count_fallbacks(detection);
    check_dlsym(detection, link);
    if (process->loading.loader_message && process->outcome.stage > STAGE_LOAD)
        check_first_call(detection, link);
}
