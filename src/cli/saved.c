/* Hands the options to src/job. */
#include "cli/saved.h"

#include "job/compare.h"
#include "job/merge_files.h"

bool saved_report(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    return merge_files(session->arena, &options->operands, options->redact, &session->report,
                       error);
}

bool saved_compare(struct session *session, struct error *error)
{
    const struct options *options = &session->options;
    return compare_files(session->arena, options->operands.at[0], options->operands.at[1],
                         options->redact, &session->report, error);
}
