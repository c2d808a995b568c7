/* A live run's messages were on the user's terminal anyway. A core's go to whoever reads it, so
 * more is masked: variables that the program set itself, and what is written like a credential. */
#include "crash/core/secrets.h"

#include <limits.h>
#include <regex.h>
#include <string.h>

#include "base/text.h"
#include "target/module_list.h"

enum { VARIABLE_LIMIT = 16384 };

/* The last group that matches is the secret. */
#define WORD "[^][[:space:]\"'`,;&)}]+"
static const char credential[] =
    "://[^/:@[:space:]]*:([^/@[:space:]]+)@"
    "|(bearer|authorization: basic) +(" WORD ")"
    "|(password|passwd|passphrase|secret|token|(api|access|secret|private)[-_ ]?key)"
    "[\"']? *[=:] *[\"']?(" WORD ")";

static void add_credentials(struct target *target, const regex_t *pattern, const char *text)
{
    regmatch_t groups[7];
    for (; text && regexec(pattern, text, COUNT_OF(groups), groups, 0) == 0;
         text += groups[0].rm_eo) {
        const regmatch_t *last = &groups[COUNT_OF(groups) - 1];
        while (last->rm_so < 0)
            last--;
        vec_add(target->arena, &target->process->core.secrets,
                arena_printf(target->arena, "SECRET=%.*s", (int)(last->rm_eo - last->rm_so),
                             text + last->rm_so));
    }
}

/* A program that uses `environ` has its own copy, which libc then uses too. */
static uint64_t find_environ(struct target *target)
{
    uint64_t address, list = 0;
    module_list_open(target);
    vec_each (module, &target->modules)
        if (!list && (module->is_program || module->is_libc) &&
            symbols_find(&module_open(module)->binary, "__environ", &address))
            list = memory_word(target->memory, module->object->bias + address);
    return list;
}

static void add_later_variables(struct target *target)
{
    struct memory *memory = target->memory;
    uint64_t list = find_environ(target), entry;
    for (size_t i = 0;
         list && i < VARIABLE_LIMIT && (entry = memory_word(memory, list + i * memory->word_size));
         i++) {
        const char *text = memory_string(target->arena, memory, entry, PATH_MAX);
        size_t name = text ? text_name_length(text) : 0;
        if (name && text[name] == '=')
            vec_add(target->arena, &target->process->core.secrets, text);
    }
}

void core_secrets_find(struct target *target, const char *abort_message)
{
    struct process *process = target->process;
    const struct exception *exception = &process->crash.exception;
    regex_t pattern;
    if (!(abort_message || exception->what || exception->value))
        return;
    add_later_variables(target);
    if (regcomp(&pattern, credential, REG_EXTENDED | REG_ICASE))
        return;
    add_credentials(target, &pattern, abort_message);
    add_credentials(target, &pattern, exception->what);
    add_credentials(target, &pattern, exception->value);
    /* A message may repeat only the password of a URL. */
    vec_each (variable, &process->private_environment)
        if (strstr(*variable, "://"))
            add_credentials(target, &pattern, *variable);
    regfree(&pattern);
}
