/* A mistake in a path must show before the program runs, not after hours of it. */
#include "cli/destinations.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "host/node.h"
#include "job/collect.h"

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

bool destinations_prepare(struct destinations *destinations, const struct options *options,
                          const struct session *session, struct error *error)
{
    const char *collect_folder = session->options.collect_folder;
    bool stdout_is_free = options->action >= ACTION_REPORT &&
                          !text_equal(options->json_path, "-") &&
                          !text_equal(options->timeline_path, "-");
    struct output *all[] = {&destinations->text, &destinations->json, &destinations->timeline};
    const char *paths[] = {options->text_path, options->json_path, options->timeline_path};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        int fallback = i ? -1 : stdout_is_free ? STDOUT_FILENO : STDERR_FILENO;
        if (!output_prepare(session->arena, all[i], paths[i], fallback, error))
            return false;
        bool overwrites_input = is_same_file(all[i], session->request.path) ||
                                is_same_file(all[i], session->options.node_report);
        vec_each (input, &session->options.operands)
            overwrites_input |= session_reads_reports(session) && is_same_file(all[i], *input);
        if (overwrites_input)
            return error_set(error, "will not write a report over %s", paths[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (is_same_file(all[i], paths[earlier]))
                return error_set(error, "two reports would be written to %s", paths[i]);
    }
    return !collect_folder || collect_prepare(collect_folder, error);
}
