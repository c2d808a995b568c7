/* Scripts are read, never run, so only commands that they spell out are understood. */
#include "load/fix/script.h"

#include <string.h>
#include <sys/param.h>

#include "base/root_file.h"
#include "base/text.h"
#include "model/known_object.h"

enum { SCRIPT_LIMIT = 1 << 18, FILE_LIMIT = 16, WORD_LIMIT = 12 };

struct line {
    const char *script;
    int number;
    const char *text;
};

struct script_text {
    struct arena *arena;
    const struct process *process;
    struct VEC(struct line) lines;
    int files;
};

const char *script_of(struct arena *arena, const struct process *process)
{
    const char *script = process->script;
    if (!script && known_object_is(process->path, KNOWN_SHELL) && process->arguments.count > 1 &&
        *process->arguments.at[1] != '-')
        script = process->arguments.at[1];
    return script ? path_from(arena, process->directory, script) : NULL;
}

static bool is_file(const struct script_text *source, const char *path)
{
    struct stat status;
    return root_stat(source->process->root, path, &status) == 0 && S_ISREG(status.st_mode);
}

static struct strings words_of(struct arena *arena, const char *text)
{
    struct strings words = {0}, pieces = text_split(arena, text, " \t\r\"';&|{}");
    vec_each (piece, &pieces)
        if (**piece)
            vec_add(arena, &words, *piece);
    return words;
}

/* What a path has up to its last $ is computed. The rest is taken from that variable's value, or
 * else from the script's folder. */
static const char *path_meant(const struct script_text *source, const char *script,
                              const char *written)
{
    struct arena *arena = source->arena;
    const struct strings *environment = &source->process->private_environment;
    const char *computed = strrchr(written, '$'),
               *tail = strchr(computed ? computed : written, '/');
    const char *prefix = *written == '~' ? strings_value(environment, "HOME") : NULL;
    if (computed) {
        computed += strspn(computed, "$ ");
        prefix =
            strings_value(environment, arena_strndup(arena, computed, strcspn(computed, " /")));
        prefix = prefix ? prefix : path_folder(arena, script);
    }
    if (prefix && tail)
        return path_from(arena, prefix, tail + 1);
    return path_from(arena, source->process->directory,
                     written + (text_starts(written, "./") ? strlen("./") : 0));
}

/* The last words may be arguments, or parts of a path with blanks. */
static const char *sourced_file(const struct script_text *source, const char *script,
                                const char *text)
{
    if (!text_starts(text, ". ") && !text_starts(text, "source "))
        return NULL;
    struct strings words = words_of(source->arena, strchr(text, ' '));
    for (words.count = MIN(words.count, WORD_LIMIT); words.count; words.count--) {
        const char *path = path_meant(source, script, strings_join(source->arena, &words, " "));
        if (is_file(source, path))
            return path;
    }
    return NULL;
}

static void read_script(struct script_text *source, const char *script)
{
    struct arena *arena = source->arena;
    if (source->files++ >= FILE_LIMIT || !is_file(source, script))
        return;
    struct strings lines = text_split(
        arena, root_read(arena, source->process->root, script, SCRIPT_LIMIT, NULL), "\n");
    vec_each (line, &lines) {
        const char *text = *line + strspn(*line, " \t"),
                   *sourced = sourced_file(source, script, text);
        if (sourced)
            read_script(source, sourced);
        else if (*text && *text != '#')
            vec_add(arena, &source->lines, {script, (int)(line - lines.at) + 1, text});
    }
}

/* What follows the variable in "NAME=..." or "setenv NAME ...", or NULL. */
static const char *value_set(const char *text, const char *variable)
{
    for (const char *at = text; (at = strstr(at, variable)); at++) {
        const char *rest = at + strlen(variable);
        if ((at == text || strchr(" \t;(\"'", at[-1])) &&
            (*rest == '=' || text_starts(text, "setenv ")))
            return rest;
    }
    return NULL;
}

struct assignment script_assignment(struct arena *arena, const struct process *process,
                                    const char *script, const char *variable)
{
    struct script_text source = {.arena = arena, .process = process};
    struct assignment found = {.script = script};
    bool exported = false;
    read_script(&source, script);
    vec_each (line, &source.lines) {
        if (!strstr(line->text, variable))
            continue;
        struct strings words = words_of(arena, line->text);
        const char *value = value_set(line->text, variable);
        bool unsets =
            words.count && strings_contain(&words, variable) && text_starts(words.at[0], "unset");
        exported |= strings_contain(&words, "export");
        if ((value || unsets) && (!found.line || found.keeps))
            found = (struct assignment){
                line->script, line->number, value && strstr(value, variable), unsets,
                value == line->text + strlen(variable) && !strpbrk(value, " \t")};
    }
    found.unexported &= !exported;
    return found;
}

struct assignment script_limit(struct arena *arena, const struct process *process,
                               const char *script, const char *option)
{
    struct script_text source = {.arena = arena, .process = process};
    read_script(&source, script);
    vec_each_reversed (line, &source.lines) {
        struct strings words = words_of(arena, strstr(line->text, "ulimit "));
        vec_each (word, &words)
            if (**word == '-' && strchr(*word, option[1]))
                return (struct assignment){.script = line->script, .line = line->number};
    }
    return (struct assignment){0};
}
