/* A remedy is the same fix as data, so that a rerun never has to parse the advice. */
#include "rules/remedy.h"

#include <string.h>

#include "base/text.h"
#include "model/known_object.h"

enum { LONG_VALUE = 500 };

/* A long list is edited in place, which keeps the command short. */
static const char *value_words(struct context *it, const struct change *change)
{
    struct arena *arena = it->arena;
    const char *name = change->variable;
    if (strlen(change->value) <= LONG_VALUE && !change->script)
        return quoted(it, change->value);
    const char *front = change->front ? quoted(it, change->front) : "";
    const char *back = change->back ? quoted(it, change->back) : "";
    if (change->removed && strlen(change->value) <= LONG_VALUE)
        return quoted(it, change->value);
    if (change->removed)
        return arena_printf(
            arena,
            "%s%s\"$(printf '%%s\\n' \"$%s\" | tr : '\\n' | grep -vxF -e %s | paste -sd :)\"%s%s",
            front, *front ? ":" : "", name, quoted(it, change->removed), *back ? ":" : "", back);
    if (change->front)
        return arena_printf(arena, "%s\"${%s:+:$%s}\"", front, name, name);
    return arena_printf(arena, "\"${%s:+$%s:}\"%s", name, name, back);
}

const char *remedy_command(struct context *it, const struct change *change)
{
    if (!change->value)
        return arena_printf(it->arena, "unset %s", change->variable);
    return arena_printf(it->arena, "export %s=%s", change->variable, value_words(it, change));
}

/* Only glibc's loader heeds a second setting of a variable. */
static bool can_override(const struct process *process, const struct change *change)
{
    const char *loader = process->image.interpreter;
    return !text_equal(change->variable, "PATH") && loader && !known_object_is(loader, KNOWN_MUSL);
}

bool remedy_advise(struct context *it, const struct changes *changes)
{
    const struct change *overridden = NULL;
    struct strings commands = {0};
    vec_each (change, changes)
        overridden = change->variable && change->script ? change : overridden;
    struct remedy *remedy = &it->finding.remedy;
    vec_each (change, changes) {
        if (!change->variable)
            continue;
        remedy->unsafe = remedy->unsafe ? remedy->unsafe : change->unsafe;
        vec_add(it->arena, &commands, remedy_command(it, change));
        /* An empty value unsets a variable of the loader, and unlike none it overrides another. */
        remedy_set_variable(it, change->variable,
                            !change->value && overridden ? "" : change->value);
    }
    if (!commands.count)
        return false;
    const char *command = strings_join(it->arena, &commands, "; ");
    if (!overridden) {
        add_offer(it, remedy->unsafe, "%s", command);
        return true;
    }
    if (overridden->by_program)
        add_offer(it, remedy->unsafe,
                  "%s gives the program an environment of its own, so have it pass: %s",
                  brief(it, overridden->script), text_command(it->arena, &remedy->variables));
    else
        add_offer(it, remedy->unsafe,
                  "in %s, which sets the variable itself, add before it starts the program: %s",
                  brief(it, overridden->script), command);
    remedy->program = it->process->path;
    if (!can_override(it->process, overridden))
        *remedy = (struct remedy){0};
    return true;
}

struct change remedy_without_entry(struct context *it, const char *variable, const char *list,
                                   const char *entry)
{
    struct strings kept = {0};
    struct strings entries =
        text_split(it->arena, list, text_equal(variable, "LD_PRELOAD") ? ": " : ":;");
    vec_each (each, &entries)
        if (**each && !text_equal(*each, entry))
            vec_add(it->arena, &kept, *each);
    return (struct change){.variable = variable,
                           .value = kept.count ? strings_join(it->arena, &kept, ":") : NULL,
                           .removed = entry};
}

void remedy_set_variable(struct context *it, const char *name, const char *value)
{
    vec_add(it->arena, &it->finding.remedy.variables,
            value ? arena_printf(it->arena, "%s=%s", name, value) : name);
    add_fact(it, "variable", name);
    it->finding.actor = ACTOR_USER;
}

void remedy_set_limit(struct context *it, const char *option, int resource, uint64_t limit)
{
    it->finding.remedy = (struct remedy){.sets_limit = true, .resource = resource, .limit = limit};
    add_fact(it, "limit", arena_printf(it->arena, "ulimit %s", option));
    it->finding.actor = ACTOR_USER;
}

void remedy_advise_locking(struct context *it, const struct limit *limit)
{
    if (limit->hard < 0)
        add_fix(it, "before the launcher, or in each rank: ulimit -l unlimited");
    else
        add_fix(it, "have the hard limit raised for whatever starts the ranks: "
                    "LimitMEMLOCK=infinity for slurmd, --ulimit memlock=-1 for a container, or "
                    "memlock in /etc/security/limits.conf");
    add_fact(it, "limit", "ulimit -l");
    it->finding.actor = limit->hard < 0 ? ACTOR_USER : ACTOR_ADMINISTRATOR;
}
