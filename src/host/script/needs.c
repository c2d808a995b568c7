/* Quotation is ignored: what one shell leaves alone, eval, trap or another shell may expand. */
#include "host/script/needs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/proc_file.h"
#include "base/root_file.h"
#include "base/text.h"
#include "host/script/source.h"
#include "host/script/token.h"
#include "model/known_object.h"

enum { TEXT_LIMIT = 1 << 21, SHEBANG_LIMIT = 128 };

struct reading {
    struct arena *arena, *scratch;
    struct script_needs *needs;
    const struct process *process;
};

/* Returns the end of the name. */
static const char *add_variable(const struct reading *reading, const char *text)
{
    size_t length = text_name_length(text);
    if (length)
        names_add(reading->arena, &reading->needs->variables,
                  arena_strndup(reading->scratch, text, length));
    return text + length;
}

/* In ((...)) a name needs no dollar sign, and nor does one that a substitution gives to printenv.
 */
static const char *add_bare_names(const struct reading *reading, const char *text)
{
    for (int depth = 0; *text && *text != '\n' && (depth += (*text == '(') - (*text == ')')) >= 0;)
        text = text_name_length(text) ? add_variable(reading, text) : text + 1;
    return text;
}

static void scan(const struct reading *reading, const char *text)
{
    static const char *const bare[] = {"((", "$(printenv ", "`printenv ", NULL};
    const char *openers = known_object_is(reading->process->path, KNOWN_MAKE) ? "{(#!?" : "{#!?";
    for (const char *at = text; at && *at;) {
        const char *word = at == text || at[-1] == '\n' ? at + strspn(at, " \t") : "";
        if (*word == '#')
            at = strchr(word, '\n');
        else if (text_starts_any(at, bare))
            at = add_bare_names(reading, at + strlen("(("));
        else if (*at++ == '$')
            at = add_variable(reading, at + strspn(at, openers));
    }
}

/* NULL for anything but a regular file. */
static const char *text_of(const struct reading *reading, const char *path, size_t limit)
{
    const struct process *process = reading->process;
    struct stat status;
    path = path_from(reading->scratch, process->directory, path);
    if (root_stat(process->root, path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    return root_read(reading->scratch, process->root, path, limit, NULL);
}

static bool runs_no_script(const struct reading *reading, const struct process *shell,
                           const char *script)
{
    if (script)
        return root_access(shell->root, script, F_OK) && errno == ENOENT &&
               !text_starts(script, "/dev/");
    return strings_contain(&shell->arguments, "--version") ||
           text_equal(proc_link(reading->scratch, shell->pid, "fd/0"), "/dev/null");
}

static void read_shell(const struct reading *reading, struct process shell)
{
    const char *path = script_of(reading->scratch, &shell);
    const struct script *script = script_read(reading->scratch, &shell);
    if (!script->texts.count && !path) {
        shell.script = proc_path(reading->scratch, shell.pid, "fd/0");
        script = script_read(reading->scratch, &shell);
    }
    vec_each (text, &script->texts)
        scan(reading, *text);
    vec_each (command, &script->commands) {
        const char *name = command_name(command);
        if (name && *name && !strpbrk(name, "/" COMPUTED))
            names_add(reading->arena, &reading->needs->commands, name);
    }
    reading->needs->is_unread |= !script->texts.count && !runs_no_script(reading, &shell, path);
}

/* BASH_ENV names a file that bash reads first, and a function comes as a variable. */
static void read_inherited_code(const struct reading *reading)
{
    const struct strings *environment = &reading->process->private_environment;
    const char *first = strings_value(environment, "BASH_ENV");
    if (first)
        scan(reading, text_of(reading, first, TEXT_LIMIT));
    vec_each (variable, environment)
        if (text_starts(*variable, "BASH_FUNC_"))
            scan(reading, *variable);
}

static void read_makefiles(const struct reading *reading)
{
    static const char *const defaults[] = {"GNUmakefile", "makefile", "Makefile"};
    const struct strings *words = &reading->process->arguments;
    const char *folder = ".";
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->at[i], *next = i + 1 < words->count ? words->at[i + 1] : "";
        if (text_starts(word, "-C"))
            folder = path_from(reading->scratch, folder, word[2] ? word + 2 : next);
        if (text_starts(word, "-f"))
            scan(reading,
                 text_of(reading, path_from(reading->scratch, folder, word[2] ? word + 2 : next),
                         TEXT_LIMIT));
    }
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        scan(reading,
             text_of(reading, path_from(reading->scratch, folder, defaults[i]), TEXT_LIMIT));
}

/* The shell that the file's first line names, or NULL. */
static const char *shell_of(const struct reading *reading, const char *path)
{
    const char *head = text_of(reading, path, SHEBANG_LIMIT);
    if (!text_starts(head, "#!"))
        return NULL;
    struct strings words = text_split(
        reading->scratch, arena_strndup(reading->scratch, head, strcspn(head, "\n")), "! \t\r");
    vec_each (word, &words)
        if (known_object_is(*word, KNOWN_SHELL))
            return *word;
    return NULL;
}

static void read_launched_script(const struct reading *reading)
{
    const struct strings *words = &reading->process->arguments;
    struct process shell = *reading->process;
    for (size_t i = 1; i < words->count; i++) {
        bool is_shell = known_object_is(words->at[i], KNOWN_SHELL);
        shell.path = is_shell ? words->at[i] : shell_of(reading, words->at[i]);
        shell.script = is_shell ? NULL : words->at[i];
        shell.arguments = (struct strings){words->at + i, words->count - i, 0};
        if (shell.path)
            return read_shell(reading, shell);
    }
}

void needs_of_process(struct arena *arena, struct script_needs *needs,
                      const struct process *process)
{
    SCRATCH_ARENA(scratch);
    const struct reading reading = {arena, &scratch, needs, process};
    if (known_object_is(process->path, KNOWN_SHELL))
        read_shell(&reading, *process);
    if (known_object_is(process->path, KNOWN_BASH))
        read_inherited_code(&reading);
    if (known_object_is(process->path, KNOWN_MAKE))
        read_makefiles(&reading);
    if (known_object_is(process->path, KNOWN_LAUNCHER))
        read_launched_script(&reading);
}

void needs_of_opened_files(struct arena *arena, struct script_needs *needs,
                           const struct process *process)
{
    if (!known_object_is(process->path, KNOWN_SHELL | KNOWN_MAKE))
        return;
    vec_each (opened, &process->opened) {
        SCRATCH_ARENA(scratch);
        const struct reading reading = {arena, &scratch, needs, process};
        if (!opened->for_writing)
            scan(&reading, text_of(&reading, path_from(&scratch, opened->directory, opened->path),
                                   TEXT_LIMIT));
    }
}

void needs_add(struct arena *arena, struct script_needs *needs, const struct script_needs *more)
{
    vec_each (name, &more->variables.list)
        names_add(arena, &needs->variables, *name);
    vec_each (name, &more->commands.list)
        names_add(arena, &needs->commands, *name);
    needs->is_unread |= more->is_unread;
}
