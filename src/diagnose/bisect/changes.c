/* Without GOOD a change takes something away; with it, a change removes one difference. */
#include "diagnose/bisect/changes.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/text.h"
#include "model/path_list.h"

/* Some programs close every descriptor up to the limit, one by one. */
enum { ENOUGH_FILES = 65536, USUAL_FILES = 1024, USUAL_STACK = 8 << 20 };

struct listing {
    struct arena *arena;
    struct setting_changes changes;
};

static struct setting_change *add(struct listing *it, enum change_kind kind, const char *name,
                                  const char *current, const char *value)
{
    vec_add(it->arena, &it->changes.all,
            {.kind = kind, .name = name, .current = current, .value = value, .tier = TIER_REST});
    return vec_last(&it->changes.all);
}

static struct names entries_of(struct arena *arena, const char *name, const char *list)
{
    struct strings all = path_list_entries(arena, name, list);
    struct names entries = {0};
    vec_each (entry, &all)
        names_add(arena, &entries, *entry);
    return entries;
}

/* Whether the entries of both, once the new ones are at their ends, stand as in GOOD. */
static bool is_in_order(const struct names *ours, const struct names *good, size_t back)
{
    size_t next = 0;
    while (next < back && !names_have(ours, good->list.at[next]))
        next++;
    vec_each (entry, &ours->list)
        if (names_have(good, *entry) && !text_equal(*entry, good->list.at[next++]))
            return false;
    return true;
}

static void list_entries(struct listing *it, const char *name, const char *current,
                         const char *wanted)
{
    const struct names ours = entries_of(it->arena, name, current),
                       good = entries_of(it->arena, name, wanted);
    size_t back = good.list.count;
    while (back && !names_have(&ours, good.list.at[back - 1]))
        back--;
    for (size_t i = 0; i < good.list.count; i++)
        if (!names_have(&ours, good.list.at[i]))
            add(it, CHANGE_ADD_ENTRY, name, current, good.list.at[i])->at_front = !back || i < back;
    vec_each (entry, &ours.list)
        if (!names_have(&good, *entry))
            add(it, CHANGE_REMOVE_ENTRY, name, current, *entry);
    if (!is_in_order(&ours, &good, back))
        add(it, CHANGE_REORDER, name, current, wanted);
}

static bool can_be_split(const char *name, const char *value)
{
    return !value || !*value || path_list_is(name, value) || (*value == '/' && !strchr(value, ':'));
}

/* `wanted` is NULL if the variable is to go. */
static void list_variable(struct listing *it, const char *name, const char *current,
                          const char *wanted)
{
    bool has_entries = (current && *current) || (wanted && *wanted);
    if (text_equal(current, wanted))
        return;
    if (has_entries && (path_list_is(name, current) || path_list_is(name, wanted)) &&
        can_be_split(name, current) && can_be_split(name, wanted))
        list_entries(it, name, current, wanted);
    else
        add(it, !wanted ? CHANGE_UNSET : current ? CHANGE_SET : CHANGE_ADD, name, current, wanted);
    /* The further lines may be those of a job's epilogue. */
    if (wanted && strchr(wanted, '\n') && !name[text_name_length(name)])
        add(it, current ? CHANGE_SET : CHANGE_ADD, name, current,
            arena_strndup(it->arena, wanted, strcspn(wanted, "\n")))
            ->tier = TIER_NEEDED;
}

static void add_limit(struct listing *it, const struct ulimit *ulimit, rlim_t current, rlim_t value)
{
    add(it, CHANGE_LIMIT, arena_printf(it->arena, "ulimit %s", ulimit->option),
        current == RLIM_INFINITY ? "unlimited"
                                 : arena_printf(it->arena, "%" PRIu64, current / ulimit->unit),
        NULL)
        ->limit = (struct soft_limit){ulimit->resource, value};
}

static bool is_low(int resource, rlim_t value)
{
    return resource == RLIMIT_NOFILE ? value < USUAL_FILES
           : resource == RLIMIT_STACK
               ? value < USUAL_STACK
               : value != RLIM_INFINITY && resource != RLIMIT_NPROC && resource != RLIMIT_MEMLOCK;
}

/* A large stack limit is also the size of each thread's stack, and an unlimited one gives 2 MiB. */
static void list_limit(struct listing *it, const struct ulimit *ulimit,
                       const struct soft_limit *good)
{
    struct rlimit now;
    getrlimit(ulimit->resource, &now);
    rlim_t highest =
        ulimit->resource == RLIMIT_NOFILE ? MAX(ENOUGH_FILES, now.rlim_cur) : RLIM_INFINITY;
    rlim_t wanted = good ? good->value : highest, allowed = MIN(wanted, now.rlim_max);
    if (allowed / ulimit->unit != now.rlim_cur / ulimit->unit) {
        add_limit(it, ulimit, now.rlim_cur, allowed);
    } else if (wanted > now.rlim_max && (good || is_low(ulimit->resource, now.rlim_cur))) {
        add_limit(it, ulimit, now.rlim_cur, wanted);
        change_leave_untested(vec_last(&it->changes.all), "the hard limit is no higher");
    }
    if (!good && ulimit->resource == RLIMIT_STACK && now.rlim_cur > USUAL_STACK) {
        add_limit(it, ulimit, now.rlim_cur, USUAL_STACK);
        it->changes.all.at[it->changes.all.count - 1].tier = TIER_NEEDED;
    }
}

static void list_limits(struct listing *it, const struct good_settings *good)
{
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        const struct soft_limit *wanted = NULL;
        for (size_t i = 0; good && i < good->limits.count; i++)
            wanted = good->limits.at[i].resource == resource ? &good->limits.at[i] : wanted;
        if (ulimit_of_resource(resource))
            list_limit(it, ulimit_of_resource(resource), wanted);
    }
}

bool change_passes_over(const char *name)
{
    static const char *names[] = {"_", "PWD", "OLDPWD", "SHLVL"};
    return strings_contain(&(struct strings){names, COUNT_OF(names), 0}, name);
}

struct setting_changes changes_list(struct arena *arena, const struct strings *environment,
                                    const struct good_settings *good)
{
    struct listing it = {.arena = arena};
    struct map ours = {0};
    vec_each (setting, environment) {
        const char *name = text_variable_name(arena, *setting);
        const struct good_variable *wanted = good ? map_get(&good->by_name, name) : NULL;
        if (strchr(*setting, '=') && map_mark(arena, &ours, name) && !change_passes_over(name))
            list_variable(&it, name, strchr(*setting, '=') + 1, wanted ? wanted->value : NULL);
    }
    for (size_t i = 0; good && i < good->variables.count; i++) {
        const struct good_variable *wanted = good->variables.at[i];
        if (map_get(&ours, wanted->name) || change_passes_over(wanted->name))
            continue;
        if (wanted->value)
            list_variable(&it, wanted->name, NULL, wanted->value);
        else
            change_leave_untested(add(&it, CHANGE_ADD, wanted->name, NULL, NULL), wanted->unknown);
    }
    list_limits(&it, good);
    return it.changes;
}

void change_leave_untested(struct setting_change *change, const char *reason)
{
    change->untested = change->untested ? change->untested : reason;
    change->tier = TIER_UNTESTED;
}

bool change_is_of_list(const struct setting_change *change)
{
    return change->kind == CHANGE_ADD_ENTRY || change->kind == CHANGE_REMOVE_ENTRY ||
           change->kind == CHANGE_REORDER;
}

bool change_is_undone_in(const struct setting_change *change, const struct strings *environment)
{
    SCRATCH_ARENA(scratch);
    const char *value = strings_value(environment, change->name);
    if (change->kind != CHANGE_REMOVE_ENTRY)
        return !change_is_of_list(change) && value && text_equal(value, change->current);
    struct strings entries = path_list_entries(&scratch, change->name, value);
    return strings_contain(&entries, change->value);
}

const char *change_subject(struct arena *arena, const struct setting_change *change)
{
    if (change->kind == CHANGE_REORDER)
        return arena_printf(arena, "the order of %s", change->name);
    if (change_is_of_list(change))
        return arena_printf(arena, "%s in %s", *change->value ? change->value : "the empty entry",
                            change->name);
    return change->name;
}
