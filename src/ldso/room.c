/* Compares segment sizes with ulimit and with the kernel's overcommit policy. */
#include "ldso/room.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/lineage.h"

#define TLS_TUNABLE "glibc.rtld.optional_static_tls"
#define STACK_TUNABLE "glibc.rtld.execstack"

enum { OVERCOMMIT_GUESS = 0, OVERCOMMIT_NEVER = 2, FILE_LIMIT = 8192, LARGE_IMAGE = 64 << 20 };
/* What glibc keeps spare for dlopen, and the part of it that the tunable sets. */
enum { TLS_SURPLUS = 1664, TLS_OPTIONAL = 512, TLS_MARGIN = 1024 };

struct demand {
    uint64_t span, writable, largest_writable;
};

static int64_t clamp(uint64_t bytes)
{
    return (int64_t)MIN(bytes, INT64_MAX);
}

static void add_demand(struct demand *demand, const struct library *library)
{
    demand->span = (uint64_t)clamp(demand->span) + clamp(library->layout.span);
    demand->writable = (uint64_t)clamp(demand->writable) + clamp(library->layout.writable_size);
    demand->largest_writable = MAX(demand->largest_writable, library->layout.writable_size);
}

static bool exceeds_limit(struct inquest *inquest, int resource, uint64_t wanted, bool refused,
                          struct obstacle *obstacle)
{
    struct rlimit limit;
    const struct limits *limits = &inquest->process->limits;
    int64_t allowed = resource == RLIMIT_AS ? limits->address_space : limits->data;
    if (allowed <= 0 || (wanted <= (uint64_t)allowed && !refused) || getrlimit(resource, &limit))
        return false;
    obstacle->wanted_bytes = clamp(wanted);
    obstacle->allowed_bytes = allowed;
    obstacle->ceiling_bytes = limit.rlim_max == RLIM_INFINITY ? -1 : clamp(limit.rlim_max);
    obstacle_note(inquest->arena, obstacle,
                  (struct clue){CLUE_LIMIT, resource == RLIMIT_AS ? "-v" : "-d", NULL, resource});
    if (inquest->process->pid && (rlim_t)allowed < limit.rlim_cur)
        lineage_limit(inquest, obstacle, resource == RLIMIT_AS ? "-v" : "-d");
    return true;
}

static uint64_t memory_figure(const char *meminfo, const char *name)
{
    const char *line = strstr(meminfo, name);
    return line ? 1024 * strtoull(line + strlen(name), NULL, 10) : 0;
}

static bool exceeds_memory(struct inquest *inquest, const struct demand *demand,
                           struct obstacle *obstacle)
{
    if (demand->writable < LARGE_IMAGE)
        return false;
    const char *policy = file_read(inquest->arena, "/proc/sys/vm/overcommit_memory", 1, NULL);
    const char *info = file_read(inquest->arena, "/proc/meminfo", FILE_LIMIT, NULL);
    int mode = policy && info ? *policy - '0' : -1;
    if (mode != OVERCOMMIT_GUESS && mode != OVERCOMMIT_NEVER)
        return false;
    uint64_t limit = memory_figure(info, "CommitLimit:");
    uint64_t wanted = mode == OVERCOMMIT_NEVER ? demand->writable : demand->largest_writable;
    uint64_t allowed = mode == OVERCOMMIT_NEVER
                           ? limit - MIN(limit, memory_figure(info, "Committed_AS:"))
                           : memory_figure(info, "MemTotal:") + memory_figure(info, "SwapTotal:");
    if (wanted <= allowed)
        return false;
    obstacle->wanted_bytes = clamp(wanted);
    obstacle->allowed_bytes = clamp(allowed);
    obstacle_note(inquest->arena, obstacle, (struct clue){CLUE_OVERCOMMIT, policy, NULL, mode});
    return true;
}

static bool exceeds(struct inquest *inquest, const struct demand *demand, bool refused,
                    struct obstacle *obstacle)
{
    return exceeds_limit(inquest, RLIMIT_AS, demand->span, false, obstacle) ||
           exceeds_limit(inquest, RLIMIT_DATA, demand->writable, false, obstacle) ||
           exceeds_memory(inquest, demand, obstacle) ||
           (refused && (exceeds_limit(inquest, RLIMIT_AS, demand->span, true, obstacle) ||
                        exceeds_limit(inquest, RLIMIT_DATA, demand->writable, true, obstacle)));
}

static void blame(struct inquest *inquest, struct library *library, struct obstacle *obstacle)
{
    uint64_t size;
    const char *symbol =
        linkage_largest_data(shelf_tables(&inquest->shelf, library)->binary, &size);
    if (symbol && size >= library->layout.span / 16)
        obstacle_note(
            inquest->arena, obstacle,
            (struct clue){CLUE_LARGE_SYMBOL, demangle(inquest->arena, symbol), NULL, clamp(size)});
    obstacle->kind = OBSTACLE_SIZE;
    obstacle->file.size = clamp(library->layout.span);
}

bool room_check_file(struct inquest *inquest, const char *path, bool refused,
                     struct obstacle *obstacle)
{
    struct demand demand = {0};
    struct library *library = shelf_get(&inquest->shelf, path);
    add_demand(&demand, library);
    refused = refused && library->layout.span >= LARGE_IMAGE;
    if (!exceeds(inquest, &demand, refused, obstacle) && !refused)
        return false;
    obstacle->file.path = path;
    obstacle->chain = (struct strings){0};
    blame(inquest, library, obstacle);
    return true;
}

bool room_check_link(struct inquest *inquest, struct link *link, bool refused,
                     struct obstacle *obstacle)
{
    struct demand demand = {0};
    const struct node *largest = link->program;
    vec_each (node, &link->nodes) {
        if (!node_is_sound(*node))
            continue;
        add_demand(&demand, (*node)->library);
        largest = (*node)->library->layout.span > largest->library->layout.span ? *node : largest;
    }
    if (!exceeds(inquest, &demand, refused, obstacle) &&
        !(refused && largest->library->layout.span >= LARGE_IMAGE))
        return false;
    obstacle->file = largest->file;
    obstacle->chain = link_chain(inquest->arena, largest->parent);
    blame(inquest, largest->library, obstacle);
    return true;
}

static const char *tunable(struct inquest *inquest, const char *name)
{
    struct strings settings =
        text_split(inquest->arena, inquest_variable(inquest, "GLIBC_TUNABLES"), ":");
    const char *value = NULL;
    vec_each (setting, &settings)
        if (text_starts(*setting, name) && (*setting)[strlen(name)] == '=')
            value = *setting + strlen(name) + 1;
    return value;
}

static uint64_t optional_tls(struct inquest *inquest)
{
    const char *value = tunable(inquest, TLS_TUNABLE);
    return value ? strtoull(value, NULL, 0) : TLS_OPTIONAL;
}

static bool takes_surplus(struct link *link, const struct node *node)
{
    return (node->root != link->program || link->scene.hostless) &&
           binding_needs_static_tls(link, node);
}

struct node *room_tls_overflow(struct inquest *inquest, struct link *link, size_t first)
{
    uint64_t used = 0, room = TLS_SURPLUS - TLS_OPTIONAL + optional_tls(inquest);
    vec_each (node, &link->nodes) {
        if (!takes_surplus(link, *node))
            continue;
        used += (*node)->library->layout.tls_size;
        if (used > room && (*node)->index >= first)
            return *node;
    }
    return NULL;
}

static void add_tunable(struct inquest *inquest, struct obstacle *obstacle, const char *setting)
{
    lineage_change(inquest, obstacle,
                   (struct change){.variable = "GLIBC_TUNABLES", .back = setting});
}

static void add_preload(struct inquest *inquest, struct obstacle *obstacle, const struct node *node)
{
    if (node && !strpbrk(node->file.path, " :"))
        lineage_change(inquest, obstacle,
                       (struct change){.variable = "LD_PRELOAD", .back = node->file.path});
}

void room_explain_tls(struct inquest *inquest, const struct replay *replay,
                      struct obstacle *obstacle)
{
    uint64_t used = 0;
    const struct node *culprit =
        obstacle->file.path ? link_at(replay->link, obstacle->file.path) : NULL;
    vec_each (it, &replay->link->nodes) {
        const struct node *node = *it;
        if (!node_is_sound(node) || (node != culprit && !takes_surplus(replay->link, node)))
            continue;
        used += node->library->layout.tls_size;
        if (node == culprit)
            obstacle->wanted_bytes = clamp(node->library->layout.tls_size);
        else
            obstacle_note(inquest->arena, obstacle,
                          (struct clue){CLUE_TLS_USER, node->file.path, NULL,
                                        clamp(node->library->layout.tls_size)});
    }
    obstacle->allowed_bytes = clamp(TLS_SURPLUS - TLS_OPTIONAL + optional_tls(inquest));
    uint64_t enough = roundup(used + optional_tls(inquest) + TLS_MARGIN, TLS_MARGIN);
    if (loader_mentions(inquest->scene.loader, TLS_TUNABLE))
        add_tunable(inquest, obstacle,
                    arena_printf(inquest->arena, TLS_TUNABLE "=%llu", (unsigned long long)enough));
    else
        add_preload(inquest, obstacle, culprit);
}

struct node *room_stack_refusal(struct inquest *inquest, struct link *link, size_t first)
{
    if (link->scene.loader->release < RELEASE_STRICT_STACK ||
        text_equal(tunable(inquest, STACK_TUNABLE), "2"))
        return NULL;
    /* A start-up object that asks for it makes the stack executable for all. */
    vec_each (node, &link->nodes)
        if (node_is_sound(*node) && (*node)->library->layout.wants_executable_stack)
            return (*node)->index >= first ? *node : NULL;
    return NULL;
}

void room_explain_stack(struct inquest *inquest, const struct replay *replay,
                        struct obstacle *obstacle)
{
    const struct loader *loader = inquest->scene.loader;
    const struct node *culprit =
        obstacle->file.path ? link_at(replay->link, obstacle->file.path) : NULL;
    if (culprit && !culprit->library->layout.has_stack_note)
        obstacle_note(inquest->arena, obstacle,
                      (struct clue){CLUE_NO_STACK_NOTE, culprit->file.path, NULL, 0});
    obstacle_note(inquest->arena, obstacle,
                  (struct clue){CLUE_LOADER, loader->path, NULL, loader->release});
    /* The value 2 came with glibc 2.42 and with updates of 2.41, as did this message. */
    if (loader_mentions(loader, "executable stack as tunable requires"))
        add_tunable(inquest, obstacle, STACK_TUNABLE "=2");
    else if (loader->release >= RELEASE_STRICT_STACK)
        add_preload(inquest, obstacle, culprit);
}
