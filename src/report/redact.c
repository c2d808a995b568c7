/* Works on the JSON form, so that no field can be forgotten. */
#include "report/redact.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "report/json.h"

struct secrets {
    struct arena *arena;
    const char *home, *user;
};

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter & 0x80;
}

/* Whole words only: the user `al` is not in `malloc`. */
static const char *mask(struct arena *arena, const char *text, const char *secret, const char *with)
{
    size_t length = secret ? strlen(secret) : 0;
    struct strings pieces = {0};
    const char *start = text;
    for (const char *at = text; length && (at = strstr(at, secret)); at++)
        if (at >= start && (at == text || !is_word(at[-1]) || !is_word(*secret)) &&
            !is_word(at[length])) {
            vec_add(arena, &pieces, arena_strndup(arena, start, at - start));
            start = at + length;
        }
    vec_add(arena, &pieces, start);
    return pieces.count > 1 ? strings_join(arena, &pieces, with) : text;
}

/* These hold words of ours, which a user's name could happen to be. */
static bool is_vocabulary(const char *key)
{
    static const char *const keys[] = {"id",     "severity", "mode",   "stage",    "ending", "kind",
                                       "status", "sender",   "memory", "activity", "cause",  "flaw",
                                       "source", "occasion", "tie",    "owner",    "on_disk"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(key, keys[i]))
            return true;
    return false;
}

static void redact(const struct secrets *secrets, const char *key, json_t *value)
{
    const char *text = json_string_value(value), *name;
    json_t *item;
    size_t index;
    if (text && (!is_vocabulary(key) || strchr(text, '/')))
        json_string_set_nocheck(value, mask(secrets->arena,
                                            mask(secrets->arena, text, secrets->home, "<home>"),
                                            secrets->user, "<user>"));
    json_array_foreach(value, index, item)
    {
        if (index > 0 && text_equal(key, "arguments"))
            json_string_set_nocheck(item, "<argument>");
        redact(secrets, key, item);
    }
    json_object_foreach(value, name, item) redact(secrets, name, item);
}

struct report redact_report(struct arena *arena, const struct report *report)
{
    const struct host *host = &report->evidence.host;
    char *home = arena_strdup(arena, host->home ? text_as_utf8(arena, host->home) : "");
    for (size_t end = strlen(home); end > 0 && home[end - 1] == '/';)
        home[--end] = 0;
    struct secrets secrets = {
        arena, text_equal(home, "<home>") ? NULL : home,
        !host->user || text_equal(host->user, "<user>") ? NULL : text_as_utf8(arena, host->user)};
    struct report copy = {0};
    struct error error;
    json_t *root = json_report_tree(report);
    redact(&secrets, "", root);
    /* Only a name that is one of our own words can spoil it. Then nothing is safer than the
     * verdict's id. */
    if (!json_report_from_tree(arena, root, &copy, &error))
        copy = (struct report){.verdict = {.id = report->verdict.id,
                                           .severity = report->verdict.severity,
                                           .summary = "redacted"},
                               .verdict_process = -1};
    json_decref(root);
    return copy;
}
