/* Goes by the JSON tables, so that no field can be forgotten. */
#include "report/json/redact.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "report/json/report_json.h"

/* A shorter name or argument is too often a part of some other word, or one of ours. */
enum { DISTINCTIVE_LENGTH = 6 };

struct secrets {
    struct rewriter rewriter;
    const char *home, *user;
    struct strings arguments;
};

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter & 0x80;
}

static const char *mask(struct arena *arena, const char *text, const char *secret, const char *with,
                        bool whole_words)
{
    size_t length = secret ? strlen(secret) : 0;
    struct strings pieces = {0};
    const char *start = text;
    for (const char *at = text; length && (at = strstr(at, secret)); at++) {
        bool alone = (at == text || !is_word(at[-1]) || !is_word(*secret)) && !is_word(at[length]);
        if (at >= start && (alone || !whole_words)) {
            vec_add(arena, &pieces, arena_strndup(arena, start, at - start));
            start = at + length;
        }
    }
    if (!pieces.count)
        return text;
    vec_add(arena, &pieces, start);
    return strings_join(arena, &pieces, with);
}

/* Where a program's own words, which may repeat an argument, come into the report. */
static bool is_free_text(const char *name)
{
    static const char *const names[] = {
        "summary",        "evidence", "fix",     "what",   "value",   "text", "request", "message",
        "loader_message", "name",     "subject", "detail", "library", "key",  "facts"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return false;
}

static const char *redact(const struct rewriter *rewriter, const char *name, size_t index,
                          const char *text)
{
    const struct secrets *secrets = (const struct secrets *)rewriter;
    struct arena *arena = rewriter->arena;
    if (index > 0 && text_equal(name, "arguments"))
        return "<argument>";
    if (!text || text_equal(name, "id"))
        return text;
    if (is_free_text(name))
        vec_each (argument, &secrets->arguments)
            text = mask(arena, text, *argument, "<argument>", true);
    /* These may hold only the file name of a path. */
    if (text_equal(name, "key") || text_equal(name, "facts"))
        vec_each (argument, &secrets->arguments)
            text = mask(arena, text, path_base(*argument), "<argument>", true);
    text = mask(arena, text, secrets->home, "<home>", true);
    return mask(arena, text, secrets->user, "<user>",
                !secrets->user || strlen(secrets->user) < DISTINCTIVE_LENGTH);
}

/* The programs and libraries that ran are what the report is about, however they were named. */
static struct map code_files(struct arena *arena, const struct evidence *evidence)
{
    struct map names = {0};
    vec_each (process, &evidence->processes) {
        map_mark(arena, &names, path_base(process->path));
        map_mark(arena, &names, path_base(process_name(process)));
        vec_each (object, &process->objects)
            map_mark(arena, &names, path_base(object->path));
    }
    return names;
}

static void add_arguments(struct secrets *secrets, const struct map *code,
                          const struct process *process)
{
    for (size_t i = 1; process && i < process->arguments.count; i++) {
        const char *word = process->arguments.at[i], *equals = strchr(word, '=');
        const char *value = equals ? equals + 1 : word;
        if (strlen(value) >= DISTINCTIVE_LENGTH && !map_get(code, path_base(value)))
            vec_add(secrets->rewriter.arena, &secrets->arguments, value);
    }
}

/* Nothing says which parts of an unknown member are secret, so all of it goes. */
static struct unknowns masked_values(const struct rewriter *rewriter,
                                     const struct unknowns *unknowns)
{
    struct unknowns values = {0};
    vec_each (unknown, unknowns)
        if (unknown->value)
            vec_add(rewriter->arena, &values,
                    {unknown->parent, unknown->name,
                     .value = redact(rewriter, "value", 0, unknown->value)});
    return values;
}

bool redact_has_mask(const char *text)
{
    return strstr(text, "<argument>") || strstr(text, "<home>") || strstr(text, "<user>");
}

bool redact_was_done(const struct report *report)
{
    const struct host *host = &report->evidence.host;
    return text_equal(host->user, "<user>") || text_starts(host->home, "<home>");
}

struct report redact_report(struct arena *arena, const struct report *report)
{
    const struct evidence *evidence = &report->evidence;
    const struct host *host = &evidence->host;
    char *home = arena_strdup(arena, host->home ? host->home : "");
    for (size_t end = strlen(home); end > 0 && home[end - 1] == '/';)
        home[--end] = 0;
    struct secrets secrets = {.rewriter = {arena, redact},
                              .home = home,
                              .user = text_equal(host->user, "<user>") ? NULL : host->user};
    struct map code = code_files(arena, evidence);
    add_arguments(&secrets, &code, evidence_top(evidence));
    if (report->verdict_process >= 0)
        add_arguments(&secrets, &code, &evidence->processes.at[report->verdict_process]);
    struct report copy = *report;
    schema_rewrite(&secrets.rewriter, &report_schema, &copy);
    copy.unknowns = masked_values(&secrets.rewriter, &report->unknowns);
    return copy;
}
