/* env does not mark where a value of several lines ends, and the file is often a job's output, with
 * a banner before it and an epilogue after it. */
#include "host/env_output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"

/* Of the name before a "=", which bash gives to an exported function too; 0 if there is none. */
static size_t name_length(const char *line)
{
    size_t length = text_name_length(line);
    if (length)
        length += strcspn(line + length, "= \t\n:/\"'$");
    return line[length] == '=' ? length : 0;
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != 0);
}

/* The last line of a key in base64 is no setting. */
static bool starts_setting(const char *line)
{
    enum { LONG_NAME = 32 };
    size_t length = name_length(line), padding = strspn(line + length, "=");
    bool has_value = strcspn(line + length + padding, "\n") > 0;
    return length &&
           (has_value || (padding == 1 && (length < LONG_NAME || memchr(line, '_', length))));
}

/* After `env | sort`, the lines of a function are no longer together. */
static bool is_scrambled(const char *text)
{
    bool is_open = false;
    for (const char *line = text; *line; line = next_line(line)) {
        if (is_open && starts_setting(line))
            return true;
        if (starts_setting(line))
            is_open =
                text_starts(line + name_length(line), "=() {") && strchrnul(line, '\n')[-1] != '}';
        is_open &= *line != '}';
    }
    return is_open;
}

/* Lines that are no setting go on with the value, unless our own value ends sooner or they end the
 * file. */
static const char *end_of_value(const char *value, const char *own, bool has_one_line)
{
    const char *end = strchrnul(value, '\n'), *line = next_line(value), *last = end;
    if (own && text_starts(value, own) &&
        (value[strlen(own)] == '\n' || (!value[strlen(own)] && !text_ends(own, "\n"))))
        return value + strlen(own);
    for (; *line && !has_one_line && !starts_setting(line); line = next_line(line))
        if (line[strspn(line, " \t")] != '\n')
            last = strchrnul(line, '\n');
    return *line ? last : end;
}

static void read_lines(struct arena *arena, const char *text, const struct strings *own,
                       struct strings *settings)
{
    SCRATCH_ARENA(scratch);
    struct map values = {0};
    bool has_one_line = is_scrambled(text);
    vec_each (setting, own)
        if (strchr(*setting, '='))
            *map_place(&scratch, &values, text_variable_name(&scratch, *setting)) =
                strchr(*setting, '=') + 1;
    for (const char *line = text, *end; *line; line = next_line(end)) {
        size_t length = name_length(line);
        end = line;
        if (!starts_setting(line))
            continue;
        end = end_of_value(line + length + 1,
                           map_get(&values, arena_strndup(&scratch, line, length)), has_one_line);
        vec_add(arena, settings, arena_strndup(arena, line, end - line));
    }
}

/* What follows "declare -x", "export" or "typeset -x" at the start of the line, or NULL. */
static const char *exported_by(const char *line)
{
    static const char *const commands[] = {"export ", "declare -", "typeset -", NULL};
    if (!text_starts_any(line, commands))
        return NULL;
    for (line = strchr(line, ' ') + 1; *line == '-' || *line == ' ';)
        line += *line == ' ' ? 1 : strcspn(line, " \n");
    return line;
}

/* After a backslash in $'...'. */
static char take_escape(const char **at)
{
    static const char letters[] = "abeEfnrtv", bytes[] = "\a\b\033\033\f\n\r\t\v";
    const char *letter = strchr(letters, **at);
    int byte = 0;
    if (!isdigit((unsigned char)**at))
        return ++*at, letter ? bytes[letter - letters] : (*at)[-1];
    for (int digits = 0; digits < 3 && isdigit((unsigned char)**at); digits++)
        byte = 8 * byte + *(*at)++ - '0';
    return (char)byte;
}

/* NULL if the word has something for the shell to compute. */
static const char *take_word(struct arena *arena, const char **at)
{
    struct VEC(char) word = {0};
    bool is_computed = false;
    for (char quote = 0, c; (c = **at) && (quote || !strchr(" \t\n;", c));) {
        ++*at;
        if (quote ? c == (quote == '$' ? '\'' : quote) : c == '"' || c == '\'')
            quote = quote ? '\0' : c;
        else if (!quote && c == '$' && **at == '\'')
            quote = c, ++*at;
        else if (c == '\\' && **at && quote == '$')
            vec_add(arena, &word, take_escape(at));
        else if (c == '\\' && **at && (!quote || (quote == '"' && strchr("\"$`\\", **at))))
            vec_add(arena, &word, *(*at)++);
        else if (strchr("$`", c) && (!quote || quote == '"'))
            is_computed = true;
        else
            vec_add(arena, &word, c);
    }
    vec_push(arena, &word);
    return is_computed ? NULL : word.at;
}

static bool read_exports(struct arena *arena, const char *text, struct strings *settings,
                         struct error *error)
{
    for (const char *line = text; *line; line = next_line(line)) {
        const char *start = exported_by(line) ? exported_by(line) : line;
        if (!name_length(start))
            continue;
        line = start;
        const char *setting = take_word(arena, &line);
        if (!setting)
            return error_set(error,
                             "it is a script, which computes %.*s; run it, and save the output of "
                             "env -0",
                             (int)name_length(start), start);
        if (strchr(setting, '='))
            vec_add(arena, settings, setting);
    }
    return true;
}

/* By most of its lines: a value of env's may have such a line, or quotation marks, too. */
static bool is_for_shell(const char *text)
{
    long balance = 0;
    for (const char *line = text; *line; line = next_line(line))
        if (exported_by(line))
            balance++;
        else if (starts_setting(line))
            balance += strspn(line + name_length(line) + 1, "\"'") ? 1 : -1;
    return balance > 0;
}

static size_t trimmed_length(const char *line)
{
    size_t length = strlen(line);
    while (length && strchr(" \t\r", line[length - 1]))
        length--;
    return length;
}

/* Without the CR or the padding that ends most lines. On a few it may be the very fault. */
static const char *with_clean_ends(struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, strchr(text, '\n') ? "\n" : "\r");
    long balance = 0;
    vec_each (line, &lines)
        if (**line)
            balance += (*line)[trimmed_length(*line)] ? 1 : -1;
    vec_each (line, &lines)
        if (balance >= 0)
            *line = arena_strndup(arena, *line, trimmed_length(*line));
    return strings_join(arena, &lines, "\n");
}

/* A banner may stand before the first. */
static void read_strings(struct arena *arena, const char *text, size_t size,
                         struct strings *settings)
{
    for (const char *at = text; at < text + size; at += strlen(at) + 1) {
        while (*at && !name_length(at))
            at = next_line(at);
        if (*at)
            vec_add(arena, settings, arena_strdup(arena, at));
    }
}

bool env_output_read(struct arena *arena, const char *text, size_t size, const struct strings *own,
                     struct env_output *output, struct error *error)
{
    SCRATCH_ARENA(scratch);
    *output = (struct env_output){0};
    if (!size)
        return error_set(error, "it is empty");
    if (text_starts(text, "\xff\xfe") || text_starts(text, "\xfe\xff") ||
        (size > 3 && ((!text[0] && !text[2]) || (!text[1] && !text[3]))))
        return error_set(error, "it is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
    const char *lines = with_clean_ends(&scratch, text);
    if (strlen(text) < size)
        read_strings(arena, text, size, &output->settings);
    else if (!(output->is_quoted = is_for_shell(lines)))
        read_lines(arena, lines, own, &output->settings);
    else if (!read_exports(arena, lines, &output->settings, error))
        return false;
    return (output->settings.count && !text_starts(text, "\177ELF")) ||
           error_set(error,
                     "it has no line NAME=value; save it with env -0, or with cudiag --json");
}
