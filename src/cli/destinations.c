/* A mistake in a path must show before the program runs, not after hours of it. But a rank that
 * refused to run would end its whole job, for what may be the trouble of one node. */
#include "cli/destinations.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/uninterrupted.h"
#include "cli/complain.h"
#include "host/node.h"
#include "job/collect.h"

enum form { FORM_TEXT, FORM_JSON, FORM_TIMELINE, FORMS };

static const char *expansion(struct arena *arena, const struct rank *rank, char letter)
{
    switch (letter) {
    case 'r':
        return arena_printf(arena, "%d", rank->number);
    case 'h':
        return path_base(node_name(arena));
    case 'p':
        return arena_printf(arena, "%d", getpid());
    default:
        return letter == '%' ? "%" : NULL;
    }
}

static const char *expand(struct arena *arena, const struct rank *rank, const char *path)
{
    for (const char *at = path ? strchr(path, '%') : NULL; at; at = strchr(at + 1, '%')) {
        const char *value = expansion(arena, rank, at[1]);
        if (value)
            return arena_printf(arena, "%.*s%s%s", (int)(at - path), path, value,
                                expand(arena, rank, at + 2));
    }
    return path;
}

void destinations_expand(struct destinations *destinations, struct options *options,
                         struct session *session)
{
    const struct rank *rank = &session->report.evidence.rank;
    const char **paths[] = {&options->json_path, &options->text_path, &options->timeline_path,
                            &session->options.collect_folder};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *given = *paths[i];
        *paths[i] = expand(session->arena, rank, given);
        if (session->is_rank && rank->size != 1 && given && !strstr(given, "%r") &&
            !strstr(given, "%p"))
            vec_add(session->arena, &destinations->shared_paths, *paths[i]);
    }
}

static bool is_same_file(const struct output *output, const char *path)
{
    return output->path && output->fd < 0 && path &&
           (text_equal(output->path, path) || file_same(output->path, path));
}

static struct output *output_of(struct destinations *destinations, enum form form)
{
    struct output *all[] = {&destinations->text, &destinations->json, &destinations->timeline};
    return all[form];
}

static bool prepare_form(struct output *output, enum form form, const struct options *options,
                         const struct session *session, struct error *error)
{
    bool stdout_is_free = options->action >= ACTION_REPORT &&
                          !text_equal(options->json_path, "-") &&
                          !text_equal(options->timeline_path, "-");
    const char *paths[] = {options->text_path, options->json_path, options->timeline_path};
    int fallback = form != FORM_TEXT ? -1 : stdout_is_free ? STDOUT_FILENO : STDERR_FILENO;
    output->impatient = session->is_rank;
    if (!output_prepare(session->arena, output, paths[form], fallback, error))
        return false;
    bool overwrites_input = is_same_file(output, session->request.path) ||
                            is_same_file(output, session->options.node_report) ||
                            is_same_file(output, session->options.core_path);
    /* The paths of a scan may be on a dead mount, so only a worker looks at them. */
    vec_each (input, &session->options.operands)
        overwrites_input |= session->options.mode == MODE_SCAN
                                ? output->fd < 0 && text_equal(output->path, *input)
                                : !session_has_command(session) && is_same_file(output, *input);
    if (overwrites_input)
        return error_set(error, "will not write a report over %s", paths[form]);
    for (enum form earlier = FORM_TEXT; earlier < form; earlier++)
        if (is_same_file(output, paths[earlier]))
            return error_set(error, "two reports would be written to %s", paths[form]);
    return true;
}

/* A file system that is slow to answer is no mistake of the user's. */
static bool tolerate(const struct session *session, const struct error *error)
{
    bool goes_on = session->is_rank || (errno == ETIMEDOUT && session->options.mode == MODE_RUN);
    if (goes_on)
        complain_and_go_on(session, error, "the program runs anyway");
    return goes_on;
}

bool destinations_prepare(struct destinations *destinations, const struct options *options,
                          const struct session *session, struct error *error)
{
    const char *collect_folder = session->options.collect_folder;
    for (enum form form = FORM_TEXT; form < FORMS; form++) {
        struct output *output = output_of(destinations, form);
        output->stall_s =
            session->options.mode == MODE_RUN ? STALL_BEFORE_RUN_S : STALL_AFTER_RUN_S;
        output->refused = !prepare_form(output, form, options, session, error);
        if (output->refused && !tolerate(session, error))
            return false;
    }
    destinations->collect_refused =
        collect_folder && !collect_prepare(collect_folder, STALL_BEFORE_RUN_S, error);
    return !destinations->collect_refused || tolerate(session, error);
}

void destinations_retry(struct destinations *destinations, const struct options *options,
                        const struct session *session)
{
    for (enum form form = FORM_TEXT; form < FORMS; form++) {
        struct output *output = output_of(destinations, form);
        output->stall_s = STALL_AFTER_RUN_S;
        if (output->refused)
            output->refused = !prepare_form(output, form, options, session, NULL);
    }
    if (destinations->collect_refused)
        destinations->collect_refused =
            !collect_prepare(session->options.collect_folder, STALL_AFTER_RUN_S, NULL);
}
