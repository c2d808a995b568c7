/* Compares segment sizes with ulimit and with the kernel's overcommit policy. */
#include "ldso/limits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/demangle.h"
#include "base/file.h"
#include "base/text.h"
#include "ldso/binding.h"
#include "load/fix/path_origin.h"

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

static bool exceeds_limit(struct load_replay *replay, int resource, uint64_t wanted, bool refused,
                          struct obstacle *obstacle)
{
    struct rlimit limit;
    const struct limits *limits = &replay->process->limits;
    int64_t allowed = resource == RLIMIT_AS ? limits->address_space : limits->data;
    if (allowed <= 0 || (wanted <= (uint64_t)allowed && !refused) || getrlimit(resource, &limit))
        return false;
    obstacle->wanted_bytes = clamp(wanted);
    obstacle->allowed_bytes = allowed;
    obstacle->ceiling_bytes = limit.rlim_max == RLIM_INFINITY ? -1 : clamp(limit.rlim_max);
    obstacle_note(replay->arena, obstacle,
                  (struct clue){CLUE_LIMIT, resource == RLIMIT_AS ? "-v" : "-d", NULL, resource});
    if (replay->process->pid && (rlim_t)allowed < limit.rlim_cur)
        path_origin_limit(replay, obstacle, resource == RLIMIT_AS ? "-v" : "-d");
    return true;
}

static uint64_t memory_figure(const char *meminfo, const char *name)
{
    const char *line = strstr(meminfo, name);
    return line ? 1024 * strtoull(line + strlen(name), NULL, 10) : 0;
}

static bool exceeds_memory(struct load_replay *replay, const struct demand *demand,
                           struct obstacle *obstacle)
{
    if (demand->writable < LARGE_IMAGE)
        return false;
    const char *policy = file_read(replay->arena, "/proc/sys/vm/overcommit_memory", 1, NULL);
    const char *info = file_read(replay->arena, "/proc/meminfo", FILE_LIMIT, NULL);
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
    obstacle_note(replay->arena, obstacle, (struct clue){CLUE_OVERCOMMIT, policy, NULL, mode});
    return true;
}

static bool exceeds(struct load_replay *replay, const struct demand *demand, bool refused,
                    struct obstacle *obstacle)
{
    return exceeds_limit(replay, RLIMIT_AS, demand->span, false, obstacle) ||
           exceeds_limit(replay, RLIMIT_DATA, demand->writable, false, obstacle) ||
           exceeds_memory(replay, demand, obstacle) ||
           (refused && (exceeds_limit(replay, RLIMIT_AS, demand->span, true, obstacle) ||
                        exceeds_limit(replay, RLIMIT_DATA, demand->writable, true, obstacle)));
}

static void blame(struct load_replay *replay, struct library *library, struct obstacle *obstacle)
{
    uint64_t size;
    const char *symbol =
        linkage_largest_data(file_cache_tables(&replay->files, library)->binary, &size);
    if (symbol && size >= library->layout.span / 16)
        obstacle_note(
            replay->arena, obstacle,
            (struct clue){CLUE_LARGE_SYMBOL, demangle(replay->arena, symbol), NULL, clamp(size)});
    obstacle->kind = OBSTACLE_SIZE;
    obstacle->file.size = clamp(library->layout.span);
}

bool limits_check_file(struct load_replay *replay, const char *path, bool refused,
                       struct obstacle *obstacle)
{
    struct demand demand = {0};
    struct library *library = file_cache_get(&replay->files, path);
    add_demand(&demand, library);
    refused = refused && library->layout.span >= LARGE_IMAGE;
    if (!exceeds(replay, &demand, refused, obstacle) && !refused)
        return false;
    obstacle->file.path = path;
    obstacle->chain = (struct strings){0};
    blame(replay, library, obstacle);
    return true;
}

bool limits_check_link(struct load_replay *replay, struct link_map *link, bool refused,
                       struct obstacle *obstacle)
{
    struct demand demand = {0};
    const struct dso *largest = link->program;
    vec_each (dso, &link->dsos) {
        if (!dso_is_sound(*dso))
            continue;
        add_demand(&demand, (*dso)->library);
        largest = (*dso)->library->layout.span > largest->library->layout.span ? *dso : largest;
    }
    if (!exceeds(replay, &demand, refused, obstacle) &&
        !(refused && largest->library->layout.span >= LARGE_IMAGE))
        return false;
    obstacle->file = largest->file;
    obstacle->chain = link_chain(replay->arena, largest->parent);
    blame(replay, largest->library, obstacle);
    return true;
}

static const char *tunable(struct load_replay *replay, const char *name)
{
    struct strings settings =
        text_split(replay->arena, load_replay_getenv(replay, "GLIBC_TUNABLES"), ":");
    const char *value = NULL;
    vec_each (setting, &settings)
        if (text_starts(*setting, name) && (*setting)[strlen(name)] == '=')
            value = *setting + strlen(name) + 1;
    return value;
}

static uint64_t optional_tls(struct load_replay *replay)
{
    const char *value = tunable(replay, TLS_TUNABLE);
    return value ? strtoull(value, NULL, 0) : TLS_OPTIONAL;
}

static bool takes_surplus(struct link_map *link, const struct dso *dso)
{
    return (dso->group != link->program || link->inputs.hostless) &&
           binding_needs_static_tls(link, dso);
}

struct dso *limits_tls_overflow(struct load_replay *replay, struct link_map *link, size_t first)
{
    uint64_t used = 0, surplus = TLS_SURPLUS - TLS_OPTIONAL + optional_tls(replay);
    vec_each (dso, &link->dsos) {
        if (!takes_surplus(link, *dso))
            continue;
        used += (*dso)->library->layout.tls_size;
        if (used > surplus && (*dso)->index >= first)
            return *dso;
    }
    return NULL;
}

static void add_tunable(struct load_replay *replay, struct obstacle *obstacle, const char *setting)
{
    path_origin_change(replay, obstacle,
                       (struct change){.variable = "GLIBC_TUNABLES", .back = setting});
}

static void add_preload(struct load_replay *replay, struct obstacle *obstacle,
                        const struct dso *dso)
{
    if (dso && !strpbrk(dso->file.path, " :"))
        path_origin_change(replay, obstacle,
                           (struct change){.variable = "LD_PRELOAD", .back = dso->file.path});
}

void limits_explain_tls(struct load_replay *replay, const struct replayed_load *result,
                        struct obstacle *obstacle)
{
    uint64_t used = 0;
    const struct dso *culprit =
        obstacle->file.path ? link_at(result->link, obstacle->file.path) : NULL;
    vec_each (it, &result->link->dsos) {
        const struct dso *dso = *it;
        if (!dso_is_sound(dso) || (dso != culprit && !takes_surplus(result->link, dso)))
            continue;
        used += dso->library->layout.tls_size;
        if (dso == culprit)
            obstacle->wanted_bytes = clamp(dso->library->layout.tls_size);
        else
            obstacle_note(replay->arena, obstacle,
                          (struct clue){CLUE_TLS_USER, dso->file.path, NULL,
                                        clamp(dso->library->layout.tls_size)});
    }
    obstacle->allowed_bytes = clamp(TLS_SURPLUS - TLS_OPTIONAL + optional_tls(replay));
    uint64_t enough = roundup(used + optional_tls(replay) + TLS_MARGIN, TLS_MARGIN);
    if (loader_mentions(replay->inputs.loader, TLS_TUNABLE))
        add_tunable(replay, obstacle,
                    arena_printf(replay->arena, TLS_TUNABLE "=%llu", (unsigned long long)enough));
    else
        add_preload(replay, obstacle, culprit);
}

struct dso *limits_stack_refusal(struct load_replay *replay, struct link_map *link, size_t first)
{
    if (link->inputs.loader->release < RELEASE_STRICT_STACK ||
        text_equal(tunable(replay, STACK_TUNABLE), "2"))
        return NULL;
    /* A start-up object that asks for it makes the stack executable for all. */
    vec_each (dso, &link->dsos)
        if (dso_is_sound(*dso) && (*dso)->library->layout.wants_executable_stack)
            return (*dso)->index >= first ? *dso : NULL;
    return NULL;
}

void limits_explain_stack(struct load_replay *replay, const struct replayed_load *result,
                          struct obstacle *obstacle)
{
    const struct loader *loader = replay->inputs.loader;
    const struct dso *culprit =
        obstacle->file.path ? link_at(result->link, obstacle->file.path) : NULL;
    if (culprit && !culprit->library->layout.has_stack_note)
        obstacle_note(replay->arena, obstacle,
                      (struct clue){CLUE_NO_STACK_NOTE, culprit->file.path, NULL, 0});
    obstacle_note(replay->arena, obstacle,
                  (struct clue){CLUE_LOADER, loader->path, NULL, loader->release});
    /* The value 2 came with glibc 2.42 and with updates of 2.41, as did this message. */
    if (loader_mentions(loader, "executable stack as tunable requires"))
        add_tunable(replay, obstacle, STACK_TUNABLE "=2");
    else if (loader->release >= RELEASE_STRICT_STACK)
        add_preload(replay, obstacle, culprit);
}
