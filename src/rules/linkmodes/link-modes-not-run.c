/* No row failed, but none ran the kernel either. That must not read as `ok`. */
#include "base/text.h"
#include "rules/writers.h"

static bool check(struct context *it)
{
    const struct link_mode *built = NULL, *skipped = NULL;
    vec_each_reversed (row, &it->evidence->link_modes) {
        if (link_mode_passed(row, LINK_COLUMN_KERNEL))
            return false;
        built = row->status == LINK_BUILT ? row : built;
        skipped = row->status == LINK_SKIPPED ? row : skipped;
    }
    if (!built && !skipped)
        return false;
    it->finding.severity = SEVERITY_WARNING;
    set_summary(it, "no kernel was run, so the CUDA stack is not proven: %s",
                (built ? built : skipped)->reason);
    if (built)
        add_fix(
            it,
            "keep the programs with --link-dir=DIR, and make the same call on a node with a GPU");
    else
        add_fix(it, "load the compilers' modules, or name them with CC, CXX, NVCC or CUDA_HOME");
    return true;
}

const struct rule rule_link_modes_not_run = {
    .id = "link-modes-not-run",
    .check = check,
    .questions = ASK_RUN,
    .precedence = PRECEDENCE_UNSPECIFIC,
    .actor = ACTOR_USER,
    .summary = "no link mode got as far as the kernel, for want of a compiler, driver or GPU",
    .explanation = "No row of --link-modes failed, but none computed the grid: each was skipped, "
                   "or was built and then found no driver or GPU. The CUDA stack is known neither "
                   "to work nor to be broken, so this is a warning.\n"
                   "On a cluster, build on the login node with --link-dir=DIR, and repeat the call "
                   "in a job. The second call needs no compiler.",
};
