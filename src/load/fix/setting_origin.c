/* Profiles are read, never run. A line counts only if it gives the value that is in force, since
 * people keep old ones under conditions that no longer hold. */
#include "load/fix/setting_origin.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "host/script/token.h"
#include "load/fix/modulefiles.h"
#include "load/fix/script.h"
#include "model/known_object.h"
#include "model/path_list.h"

struct profile_search {
    struct arena *arena;
    const struct strings *environment;
    struct strings assigned; /* NAME=value, by the lines so far */
    struct bad_setting *setting;
};

static const char *value_of(const struct profile_search *it, const char *name)
{
    const char *value = strings_last_value(&it->assigned, name);
    value = value ? value : strings_value(it->environment, name);
    return value ? value : COMPUTED;
}

/* After a "$". The list's own earlier value is left out, as is what ${NAME:+...} gives. */
static const char *take_expansion(const struct profile_search *it, const char **at,
                                  const char *own_name)
{
    bool has_braces = **at == '{';
    size_t length = text_name_length(*at + has_braces);
    const char *name = arena_strndup(it->arena, *at + has_braces, length);
    const char *rest = *at + has_braces + length;
    *at = has_braces || *rest == '(' ? rest + strcspn(rest, has_braces ? "}" : ")") : rest;
    *at += **at && (has_braces || (*rest == '(' && !length));
    if (text_equal(name, own_name))
        return ":";
    return length && (!has_braces || *rest == '}') ? value_of(it, name) : COMPUTED;
}

/* The word at `at`, with COMPUTED for what cannot be known. */
static const char *expanded(const struct profile_search *it, const char *at, const char *own_name)
{
    struct strings pieces = {0};
    for (char quote = 0, previous = ':', c; (c = *at++) && (quote || !strchr(" \t\r;", c));
         previous = c)
        if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? '\0' : c;
        else if (c == '$' && quote != '\'')
            vec_add(it->arena, &pieces, take_expansion(it, &at, own_name));
        else if (c == '~' && !quote && previous == ':')
            vec_add(it->arena, &pieces, value_of(it, "HOME"));
        else
            vec_add(it->arena, &pieces, c == '`' ? COMPUTED : arena_strndup(it->arena, &c, 1));
    return strings_join(it->arena, &pieces, "");
}

static bool gives_setting(const struct profile_search *it, const char *value)
{
    const struct bad_setting *setting = it->setting;
    struct strings entries = path_list_entries(it->arena, setting->name, value);
    if (setting->change == CHANGE_REMOVE_ENTRY)
        return *setting->value && strings_contain(&entries, setting->value);
    /* What is known of the value must be something, and must fit. */
    const char *actual = strings_value(it->environment, setting->name),
               *computed = strstr(value, COMPUTED);
    if (!computed)
        return text_equal(value, actual);
    const char *end = strrchr(value, *COMPUTED) + 1;
    return (computed > value || *end) && text_ends(actual, end) &&
           text_starts(actual, arena_strndup(it->arena, value, computed - value));
}

static bool sets_limit(const struct profile_search *it, const struct script_command *command)
{
    const char *letter = strchr(it->setting->name, '-') + 1;
    bool has_option = false;
    vec_each (word, &command->words)
        has_option |= **word == '-' && strchr(*word, *letter);
    return text_equal(command_name(command), "ulimit") && has_option &&
           strings_contain(&command->words, it->setting->value);
}

static bool makes_setting(struct profile_search *it, const struct script_command *command)
{
    const char *text = command->whole_text, *name = it->setting->name;
    if (it->setting->change == CHANGE_LIMIT)
        return sets_limit(it, command);
    const char *rest = script_value_set(text, name);
    bool is_prefix =
        command->words.count && text_name_length(text) && text[text_name_length(text)] == '=';
    if (rest && !is_prefix && !text_starts(text, "alias "))
        return gives_setting(it, expanded(it, rest + (*rest == '=') + strspn(rest, " \t"), name));
    text += text_starts(text, "export ") ? strlen("export ") : 0;
    size_t length = text_name_length(text);
    if (length && text[length] == '=')
        vec_add(it->arena, &it->assigned,
                arena_printf(it->arena, "%.*s=%s", (int)length, text,
                             expanded(it, text + length + 1, NULL)));
    return false;
}

static void search_profile(struct profile_search *it, const char *path)
{
    const struct process shell = {.path = strings_value(it->environment, "SHELL"),
                                  .script = path,
                                  .directory = strings_value(it->environment, "HOME"),
                                  .private_environment = *it->environment};
    const struct script *script = script_read(it->arena, &shell);
    vec_each (command, &script->commands)
        if (makes_setting(it, command)) {
            it->setting->file = command->step.script;
            it->setting->line = command->step.line;
        }
}

/* The last to be read wins, so those of the user's own shell come last. */
static struct strings profile_patterns(struct arena *arena, const struct strings *environment)
{
    const char *shell = strings_value(environment, "SHELL");
    const char *conda = strings_value(environment, "CONDA_PREFIX");
    const char *own =
        known_object_is(shell, KNOWN_CSH)
            ? " /etc/csh.cshrc /etc/csh.login /etc/profile.d/*.csh ~/.cshrc ~/.tcshrc ~/.login"
        : known_object_is(shell, KNOWN_ZSH)
            ? " /etc/zsh/zshenv /etc/zshenv ~/.zshenv ~/.zprofile ~/.zshrc ~/.zlogin"
            : "";
    struct strings patterns = text_split(
        arena,
        arena_printf(
            arena,
            "/etc/environment /etc/profile /etc/profile.d/*.sh /etc/bash.bashrc /etc/bashrc "
            "~/.profile ~/.bash_login ~/.bash_profile ~/.kshrc ~/.bashrc ~/.bashrc.d/*%s",
            own),
        " ");
    if (conda)
        vec_add(arena, &patterns, arena_printf(arena, "%s/etc/conda/activate.d/*.sh", conda));
    return patterns;
}

static void search_profiles(struct profile_search *it)
{
    const char *home = strings_value(it->environment, "HOME");
    struct strings patterns = profile_patterns(it->arena, it->environment);
    vec_each (pattern, &patterns) {
        const char *path = **pattern == '~' ? path_from(it->arena, home, *pattern + 2) : *pattern;
        const char *folder = path_folder(it->arena, path);
        struct dirent **entries = NULL;
        int count = *path == '/' ? scandir(folder, &entries, NULL, alphasort) : 0;
        for (int i = 0; i < count; free(entries[i++]))
            if (fnmatch(path_base(path), entries[i]->d_name, FNM_PERIOD) == 0)
                search_profile(it, path_from(it->arena, folder, entries[i]->d_name));
        free(entries);
    }
}

void setting_origin_find(struct arena *arena, const struct strings *environment,
                         struct bad_setting *setting)
{
    SCRATCH_ARENA(scratch);
    const struct process ours = {.private_environment = *environment};
    AUTO_LOAD_REPLAY(replay, &scratch, &ours);
    enum change_kind change = setting->change;
    if (change == CHANGE_REMOVE_ENTRY && *setting->value)
        setting->module = modulefiles_setting(&replay, setting->value);
    else if (change == CHANGE_UNSET || change == CHANGE_SET)
        setting->module = modulefiles_setting_variable(&replay, setting->name);
    else if (change != CHANGE_LIMIT)
        return;
    search_profiles(&(struct profile_search){&scratch, environment, .setting = setting});
    setting->module = arena_strdup(arena, setting->module);
    setting->file = arena_strdup(arena, setting->file);
}
