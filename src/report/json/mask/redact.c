/* The program's texts are masked first, since that shows what the sentences quote of them. */
#include "report/json/mask/redact.h"

#include <string.h>

#include "base/text.h"
#include "report/json/mask/secrets.h"
#include "report/json/report_json.h"

struct redaction {
    struct rewriter rewriter;
    struct secrets secrets;
    const char *home, *user;
    struct strings other_users;
    enum role turn;      /* of the texts that are being masked */
    bool lacks_evidence; /* for some of the sentences, so that their quotations cannot be told */
};

/* How many bytes at the start are ours: a key's id, or a variable's name. */
static size_t own_prefix(const struct string_place *place, const char *text)
{
    if (text_equal(place->name, "key"))
        return strcspn(text, " ");
    const char *equals = text_equal(place->name, "environment") ? strchr(text, '=') : NULL;
    return equals ? equals + 1 - text : 0;
}

/* Where a whole command is quoted, even the shortest and plainest arguments are known as such. */
static void find_commands(const struct redaction *it, const char *text, bool *leaked)
{
    vec_each (command, &it->secrets.commands) {
        size_t name = strcspn(*command, " "), length = strlen(*command);
        for (const char *at = text; (at = strstr(at, *command)); at += length)
            if (piece_at_boundary(text, at - text) && piece_at_boundary(text, at - text + length))
                memset(leaked + (at - text) + name, true, length - name);
    }
}

static void find_arguments(struct redaction *it, enum role role, const char *text, uint8_t *marks)
{
    SCRATCH_ARENA(scratch);
    size_t length = strlen(text);
    bool *leaked = arena_alloc(&scratch, length + 1);
    if (role == ROLE_FOREIGN || it->lacks_evidence)
        leaks_in_foreign_text(&it->secrets.leaks, text, leaked);
    else
        leaks_in_sentence(&it->secrets.leaks, text, leaked);
    find_commands(it, text, leaked);
    for (size_t at = 0; at < length; at++)
        marks[at] = leaked[at] ? MASK_ARGUMENT : MASK_NONE;
}

static void find_whole(const char *text, const char *secret, bool as_word, enum mask mask,
                       uint8_t *marks)
{
    size_t length = secret ? strlen(secret) : 0;
    for (const char *at = text; length && (at = strstr(at, secret)); at++) {
        size_t start = at - text;
        if (marks[start] != MASK_HOME &&
            (!as_word || (piece_at_boundary(text, start) && !piece_in_word(text, start + length))))
            memset(marks + start, mask, length);
    }
}

/* The slashes and blanks around an argument's mask keep a path or a sentence readable. */
static const char *with_masks(struct arena *arena, const char *text, const uint8_t *marks)
{
    SCRATCH_ARENA(scratch);
    struct strings parts = {0};
    size_t shown = 0;
    for (size_t start = 0, next; text[start]; start = next) {
        enum mask mask = marks[start];
        for (next = start + 1; text[next] && marks[next] == mask;)
            next++;
        size_t end = next;
        while (mask == MASK_ARGUMENT && start < end && strchr("/ ", text[start]))
            start++;
        while (mask == MASK_ARGUMENT && start < end && strchr("/ ", text[end - 1]))
            end--;
        if (mask == MASK_NONE || start == end)
            continue;
        vec_add(&scratch, &parts, arena_strndup(&scratch, text + shown, start - shown));
        vec_add(&scratch, &parts, mask_words[mask]);
        shown = end;
    }
    vec_add(&scratch, &parts, text + shown);
    return shown ? strings_join(arena, &parts, "") : text;
}

static const char *redact(struct rewriter *rewriter, const struct string_place *place,
                          const char *text)
{
    struct redaction *it = (struct redaction *)rewriter;
    enum role role = secrets_role(place);
    if (role == ROLE_ARGUMENT)
        return mask_words[MASK_ARGUMENT];
    if (!text || text_equal(place->name, "id") ||
        (role == ROLE_SENTENCE) != (it->turn == ROLE_SENTENCE))
        return text;
    SCRATCH_ARENA(scratch);
    uint8_t *marks = arena_alloc(&scratch, strlen(text) + 1);
    bool is_copy = text_equal(place->name, "facts") || text_equal(place->name, "directory") ||
                   text_equal(place->name, "environment");
    size_t own = own_prefix(place, text);
    if (it->secrets.arguments.count && role != ROLE_NAME && role != ROLE_SITE &&
        !(is_copy && map_get(&it->secrets.names, text)))
        find_arguments(it, role, text + own, marks + own);
    find_whole(text, it->home, true, MASK_HOME, marks);
    find_whole(text, it->user, !it->user || strlen(it->user) < PIECE_LENGTH, MASK_USER, marks);
    vec_each (user, &it->other_users)
        find_whole(text, *user, true, MASK_USER, marks);
    if (text_equal(place->name, "key"))
        memset(marks, MASK_NONE, own);
    return with_masks(rewriter->arena, text, marks);
}

/* Nothing says which parts of an unknown member are secret, so all of it goes. A sentence may quote
 * it, though. */
static struct unknowns masked_values(struct redaction *it, const struct unknowns *unknowns)
{
    struct unknowns values = {0};
    vec_each (unknown, unknowns) {
        const char *text = redact(&it->rewriter, &(struct string_place){.name = "value"},
                                  unknown->value ? unknown->value : unknown->json);
        if (unknown->value)
            vec_add(it->rewriter.arena, &values, {unknown->parent, unknown->name, .value = text});
    }
    return values;
}

bool redact_has_mask(const char *text)
{
    return strstr(text, mask_words[MASK_ARGUMENT]) || strstr(text, mask_words[MASK_HOME]) ||
           strstr(text, mask_words[MASK_USER]);
}

bool redact_was_done(const struct report *report)
{
    const struct host *host = &report->evidence.host;
    return text_equal(host->user, mask_words[MASK_USER]) ||
           text_starts(host->home, mask_words[MASK_HOME]);
}

/* "root" is no person's name, and is a word of our own sentences. */
static struct strings users_of_gpus(struct arena *arena, const struct probe *probe)
{
    struct strings users = {0};
    vec_each (device, &probe->devices)
        vec_each (holder, &device->memory.holders)
            if (holder->user && !text_equal(holder->user, "root") &&
                !redact_has_mask(holder->user) && !strings_contain(&users, holder->user))
                vec_add(arena, &users, holder->user);
    return users;
}

struct report redact_report(struct arena *arena, const struct report *report)
{
    SCRATCH_ARENA(scratch);
    const struct host *host = &report->evidence.host;
    char *home = arena_strdup(&scratch, host->home ? host->home : "");
    for (size_t end = strlen(home); end > 0 && home[end - 1] == '/';)
        home[--end] = 0;
    struct redaction it = {.secrets.leaks.arena = &scratch,
                           .lacks_evidence = report->groups.count > 1 || report->good_run.id ||
                                             report->verdict.fix_verified == TRIAL_FAILED,
                           .home = home,
                           .other_users = users_of_gpus(&scratch, &report->evidence.probe),
                           .user =
                               text_equal(host->user, mask_words[MASK_USER]) ? NULL : host->user};
    secrets_learn(&it.secrets, report);
    struct report copy = *report;
    copy.evidence.other_arguments = (struct strings){0};
    it.rewriter = (struct rewriter){arena, redact};
    it.turn = ROLE_FOREIGN;
    schema_rewrite(&it.rewriter, &report_schema, &copy);
    copy.unknowns = masked_values(&it, &report->unknowns);
    it.turn = ROLE_SENTENCE;
    schema_rewrite(&it.rewriter, &report_schema, &copy);
    return copy;
}
