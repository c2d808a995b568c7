/* Goes by the text of the commands, in the order in which they are written. */
#include "load/fix/script.h"

#include <string.h>

#include "base/text.h"

const char *script_value_set(const char *text, const char *variable)
{
    for (const char *at = text; (at = strstr(at, variable)); at++) {
        const char *rest = at + strlen(variable);
        if ((at == text || strchr(" \t;(\"'", at[-1])) &&
            (*rest == '=' || (text_starts(text, "setenv ") && strchr(" \t", *rest))))
            return rest;
    }
    return NULL;
}

struct assignment script_assignment(struct arena *arena, const struct process *process,
                                    const char *variable)
{
    const struct script *script = script_read(arena, process);
    struct assignment found = {.script = script_of(arena, process)};
    bool exported = false;
    vec_each (command, &script->commands) {
        if (!strstr(command->whole_text, variable))
            continue;
        struct strings words = script_words(arena, command->whole_text);
        const char *value = script_value_set(command->whole_text, variable);
        bool unsets =
            words.count && strings_contain(&words, variable) && text_starts(words.at[0], "unset");
        exported |= strings_contain(&words, "export");
        if ((value || unsets) && (!found.line || found.keeps))
            found = (struct assignment){
                command->step.script, command->step.line, value && strstr(value, variable), unsets,
                value == command->whole_text + strlen(variable) && !strpbrk(value, " \t")};
    }
    found.unexported &= !exported;
    return found;
}

struct assignment script_limit(struct arena *arena, const struct process *process,
                               const char *option)
{
    const struct script *script = script_read(arena, process);
    vec_each_reversed (command, &script->commands) {
        struct strings words = script_words(arena, strstr(command->whole_text, "ulimit "));
        vec_each (word, &words)
            if (**word == '-' && strchr(*word, option[1]))
                return (struct assignment){.script = command->step.script,
                                           .line = command->step.line};
    }
    return (struct assignment){0};
}
