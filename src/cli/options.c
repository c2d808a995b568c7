/* Parses the command line against the table. Every mistake gets one line. */
#include "cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"

enum { OPERAND = 1, FIRST_KEY = 256, TIMEOUT_LIMIT_S = 1000000000, DEFAULT_KILL_AFTER_S = 2 };

struct parser {
    struct arena *arena;
    struct options *options;
    struct error *error;
    const struct option_entry *mode;
    struct VEC(const struct option_entry *) given;
};

static bool is_optional(const struct option_entry *entry)
{
    return entry->argument && *entry->argument == '[';
}

const char *option_synopsis(struct arena *arena, const struct option_entry *entry)
{
    const char *letter = entry->letter ? arena_printf(arena, "-%c, ", entry->letter) : "";
    if (is_optional(entry))
        return arena_printf(arena, "%s--%s[=%s", letter, entry->name, entry->argument + 1);
    return arena_printf(arena, "%s--%s%s%s", letter, entry->name, entry->argument ? "=" : "",
                        entry->argument ? entry->argument : "");
}

static bool parse_when(const char *text, enum when *when)
{
    static const char *const words[] = {"auto", "always", "never"};
    for (*when = WHEN_AUTO; *when <= WHEN_NEVER; ++*when)
        if (strcasecmp(text, words[*when]) == 0)
            return true;
    return false;
}

static bool parse_seconds(const char *text, double least, int64_t *ns)
{
    char *end;
    double seconds = strtod(text, &end);
    bool valid = end != text && (!*end || text_equal(end, "s")) && seconds >= least &&
                 seconds <= TIMEOUT_LIMIT_S;
    *ns = valid ? (int64_t)(seconds * NS_PER_S) : 0;
    return valid;
}

static bool parse_positive(const char *text, int *place)
{
    char *end;
    long number = strtol(text, &end, 10);
    *place = (int)number;
    return !*end && number > 0 && number <= INT_MAX;
}

static const char *word_of(struct arena *arena, const struct option_entry *entry)
{
    const char *word = entry->argument + is_optional(entry);
    return arena_strndup(arena, word, strcspn(word, "]"));
}

/* Returns what the value should have been, or NULL if it was good. */
static const char *store(struct arena *arena, const struct option_entry *entry, const char *text,
                         void *place)
{
    switch (entry->kind) {
    case OPTION_FLAG:
        *(bool *)place = true;
        return NULL;
    case OPTION_TEXT:
        *(const char **)place = text;
        return text && !*text ? "a value" : NULL;
    case OPTION_WHEN:
        return parse_when(text, place) ? NULL : "auto, always or never";
    case OPTION_SECONDS:
        return parse_seconds(text, 1e-3, place) ? NULL
                                                : "a positive number of seconds, such as 30 or 2.5";
    case OPTION_SECONDS_OR_ZERO:
        return parse_seconds(text, 0, place) ? NULL : "a number of seconds, such as 30, 2.5 or 0";
    case OPTION_PID:
        return parse_positive(text, place) ? NULL : "a process id";
    case OPTION_JOB:
        *(const char **)place = text;
        return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789_+")]
                   ? NULL
                   : "the id of a Slurm job, such as 4711 or 4711_2";
    case OPTION_COUNT:
        return isdigit((unsigned char)*text) && parse_positive(text, place)
                   ? NULL
                   : "a whole number from 1 up";
    case OPTION_WORD:
        *(bool *)place = text != NULL;
        return !text || strcasecmp(text, word_of(arena, entry)) == 0 ? NULL : word_of(arena, entry);
    default:
        return NULL;
    }
}

static bool apply(struct parser *parser, const struct option_entry *entry, const char *text)
{
    const char *wanted = store(parser->arena, entry, text, (char *)parser->options + entry->offset);
    if (wanted)
        return error_set(parser->error, "--%s takes %s, not '%s'", entry->name, wanted, text);
    if (entry->mode && (!parser->mode || entry->mode >= ACTION_HELP)) {
        parser->mode = entry;
        parser->options->action = entry->mode;
    }
    vec_add(parser->arena, &parser->given, entry);
    return true;
}

static const struct option_entry *entry_for(int key)
{
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        if (key == FIRST_KEY + (entry - option_table) || (entry->letter && key == entry->letter))
            return entry;
    return NULL;
}

static bool refuse(struct parser *parser, int key, const char *word)
{
    const struct option_entry *entry = entry_for(optopt);
    if (entry)
        return error_set(parser->error, key == ':' ? "--%s needs a value" : "--%s takes no value",
                         entry->name);
    if (optopt)
        return error_set(parser->error, "unknown option '-%c' (see cudiag --help)", optopt);
    /* Without its value: it may have been meant for the program, and be a secret. */
    return error_set(parser->error, "unknown or ambiguous option '%.*s' (see cudiag --help)",
                     (int)strcspn(word, "="), word);
}

static bool check_operands(const struct parser *parser)
{
    struct options *options = parser->options;
    size_t count = options->session.operands.count, most = 0;
    if (!parser->mode || options->action == ACTION_NO_RUN)
        return count || error_set(parser->error, "no program given (see cudiag --help)");
    switch (options->action) {
    case ACTION_SCAN:
        return count || error_set(parser->error, "--scan needs a folder or a file");
    case ACTION_REPORT:
        return count || error_set(parser->error, "--report needs a file or a folder");
    case ACTION_COMPARE:
        return count == 2 ||
               error_set(parser->error, "--compare needs two reports, the good one first");
    case ACTION_EXPLAIN:
        most = !options->explain_id;
        options->explain_id = most && count ? options->session.operands.at[0] : options->explain_id;
        break;
    case ACTION_CORE:
        most = 1;
        break;
    case ACTION_ATTACH:
    case ACTION_JOB:
    case ACTION_PROBE:
        break;
    default:
        return true;
    }
    return count <= most || error_set(parser->error, "--%s has no use for '%s'", parser->mode->name,
                                      options->session.operands.at[most]);
}

static bool was_given(const struct parser *parser, const char *name)
{
    vec_each (entry, &parser->given)
        if (text_equal((*entry)->name, name))
            return true;
    return false;
}

static bool check_combination(const struct parser *parser)
{
    if (parser->options->action >= ACTION_HELP)
        return true;
    if (parser->options->session.expected_gpus && !parser->mode &&
        !parser->options->session.operands.count)
        return error_set(parser->error, "--expect-gpus needs --probe");
    vec_each (entry, &parser->given)
        if (!((*entry)->valid & 1U << parser->options->action))
            return error_set(parser->error, "--%s does not go with %s%s", (*entry)->name,
                             parser->mode ? "--" : "",
                             parser->mode ? parser->mode->name : "running a program");
    vec_each (entry, &parser->given)
        if ((*entry)->needs && !was_given(parser, (*entry)->needs))
            return error_set(parser->error, "--%s needs --%s", (*entry)->name, (*entry)->needs);
    const struct session_options *session = &parser->options->session;
    if (session->cuda == WHEN_NEVER && (session->full_probe || session->expected_gpus))
        return error_set(parser->error, "--cuda=never does not go with %s",
                         session->full_probe ? "--probe=full" : "--expect-gpus");
    if (was_given(parser, "bisect") && (session->no_follow || session->no_calls))
        return error_set(parser->error,
                         "--bisect does not go with --%s: it must see what the run's scripts "
                         "expand, and where it writes",
                         session->no_follow ? "no-follow" : "no-calls");
    return check_operands(parser);
}

static const struct option *getopt_table(struct arena *arena, const char **letters)
{
    struct VEC(struct option) table = {0};
    *letters = "-:";
    for (const struct option_entry *entry = option_table; entry->name; entry++) {
        int argument = is_optional(entry) ? optional_argument
                       : entry->argument  ? required_argument
                                          : no_argument;
        vec_add(arena, &table,
                {entry->name, argument, NULL, FIRST_KEY + (int)(entry - option_table)});
        if (entry->letter)
            *letters = arena_printf(arena, "%s%c%s", *letters, entry->letter, argument ? ":" : "");
    }
    vec_push(arena, &table);
    return table.at;
}

static void derive_session(struct options *options)
{
    static const enum mode modes[ACTION_VERSION + 1] = {
        [ACTION_RUN] = MODE_RUN,       [ACTION_NO_RUN] = MODE_NO_RUN,
        [ACTION_ATTACH] = MODE_ATTACH, [ACTION_JOB] = MODE_MERGED,
        [ACTION_PROBE] = MODE_PROBE,   [ACTION_LINK_MODES] = MODE_LINK_MODES,
        [ACTION_REPORT] = MODE_MERGED, [ACTION_COMPARE] = MODE_COMPARED,
        [ACTION_CORE] = MODE_CORE,     [ACTION_SCAN] = MODE_SCAN};
    options->session.mode = modes[options->action];
    options->session.json = options->json_path != NULL;
    options->session.timeline = options->timeline_path != NULL;
}

bool options_parse(struct arena *arena, int argc, char **argv, struct options *options,
                   struct error *error)
{
    struct parser parser = {arena, options, error, NULL, {0}};
    const char *letters;
    const struct option *table = getopt_table(arena, &letters);
    options->session.kill_after_ns = DEFAULT_KILL_AFTER_S * NS_PER_S;
    for (int key; (key = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (key == OPERAND) {
            vec_add(arena, &options->session.operands, optarg);
            /* The rest belongs to the program. */
            if (options->action == ACTION_RUN || options->action == ACTION_LINK_MODES)
                break;
        } else if (!entry_for(key)) {
            return refuse(&parser, key, argv[optind - 1]);
        } else if (!apply(&parser, entry_for(key), optarg)) {
            return false;
        }
    }
    while (optind < argc)
        vec_add(arena, &options->session.operands, argv[optind++]);
    derive_session(options);
    options->session.bisect = was_given(&parser, "bisect");
    return check_combination(&parser);
}
