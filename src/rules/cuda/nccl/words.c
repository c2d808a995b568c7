/* NCCL's warnings hold names and addresses of the user's, and are quoted like last words. */
#include "rules/cuda/nccl/words.h"

#include "rules/cuda/nccl/tie.h"
#include "rules/mention.h"

const char *nccl_error_words(struct context *it, const struct nccl_failure *failure)
{
    const char *name = nccl_result_name(failure->result);
    return name ? arena_printf(it->arena, "%s (%d)", name, failure->result)
                : arena_printf(it->arena, "error %d", failure->result);
}

bool nccl_quote_warnings(struct context *it, const struct nccl_failure *failure)
{
    struct message warnings = {.lines = nccl_warnings_of(it->arena, &it->process->nccl, failure)};
    if (!warnings.lines.count)
        return false;
    add_evidence(it,
                 warnings.lines.count > 1 ? "NCCL's own words, in order:" : "NCCL's own words:");
    message_quote(it, &warnings);
    return true;
}

/* ncclGetErrorString ends most of its texts with this advice, and frameworks add the words. */
static void add_unwatched_lead(struct context *it)
{
    struct message message = tie_message(it->arena, it->process);
    if (mention_has_text(&message, "run with NCCL_DEBUG=") ||
        mention_has_text(&message, "NCCL error"))
        add_lead(it, "its message tells of an error of NCCL, whose calls were not seen, as when it "
                     "is linked statically; with NCCL_DEBUG=WARN, NCCL prints its reason");
}

/* A failure after which NCCL worked again is not even a suspect. */
void nccl_add_leads(struct context *it)
{
    const struct nccl_use *nccl = &it->process->nccl;
    if (!nccl->library)
        return add_unwatched_lead(it);
    if (!nccl->failures.count || vec_last(&nccl->failures)->successes_after)
        return;
    const struct nccl_failure *failure = nccl_first_failure(nccl, vec_last(&nccl->failures));
    struct strings warnings = nccl_warnings_of(it->arena, nccl, failure);
    add_lead(it, "%s returned %s, which it may not have got over%s%s", brief(it, failure->call),
             nccl_error_words(it, failure), warnings.count ? ": " : "",
             warnings.count ? brief(it, *warnings.at) : "");
}
