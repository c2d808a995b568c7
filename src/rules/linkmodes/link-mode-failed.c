/* A row of the link-mode table failed, and not for want of a driver or a GPU. */
#include "base/text.h"
#include "model/rule.h"

/* Rows that failed for one reason share a line. */
static void tell_row(struct arena *arena, const struct link_modes *rows,
                     const struct link_mode *row, struct finding *finding)
{
    struct strings names = {0};
    vec_each (other, rows) {
        if (other->status != LINK_FAILED || !text_equal(other->reason, row->reason))
            continue;
        if (other < row)
            return;
        vec_add(arena, &names, other->mode);
    }
    finding_evidence(arena, finding, "%s: %s", strings_join(arena, &names, ", "), row->reason);
    if (row->diagnosis.id)
        finding_evidence(arena, finding, "  [%s] %s", row->diagnosis.id, row->diagnosis.summary);
}

static void offer_fix(struct arena *arena, const struct link_mode *failed,
                      const struct link_mode *working, struct finding *finding)
{
    if (failed->diagnosis.fix.count)
        finding_fix(arena, finding, "%s", failed->diagnosis.fix.at[0]);
    else if (!link_mode_passed(failed, LINK_COLUMN_BUILT))
        finding_fix(arena, finding,
                    "run the command of %s by hand for the whole error, or choose another compiler "
                    "with CC, CXX or NVCC",
                    failed->mode);
    else if (text_equal(failed->mode, "abi"))
        finding_fix(arena, finding,
                    "pass such values by reference between code from different compilers");
    else if (working)
        finding_fix(arena, finding, "build as in %s, which works", working->mode);
    else
        finding_fix(arena, finding, "check the driver apart from the toolchain: cudiag --probe");
}

static bool explain_stack(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct link_modes *rows = &inquiry->evidence->link_modes;
    const struct link_mode *first = NULL, *working = NULL;
    struct strings names = {0};
    vec_each (row, rows) {
        if (!working && row->status == LINK_OK && link_mode_passed(row, LINK_COLUMN_KERNEL))
            working = row;
        if (row->status != LINK_FAILED)
            continue;
        first = first ? first : row;
        vec_add(arena, &names, row->mode);
        tell_row(arena, rows, row, finding);
    }
    if (!first)
        return false;
    finding->subject = first->mode;
    finding_summary(arena, finding, "%zu link mode%s failed: %s", names.count,
                    text_plural(names.count), strings_join(arena, &names, ", "));
    offer_fix(arena, first, working, finding);
    return true;
}

const struct rule rule_link_mode_failed = {
    .id = "link-mode-failed",
    .rank = RANK_CRASH,
    .summary = "a program that is known to be sound fails with this toolchain and driver",
    .explanation =
        "Under --link-modes, a row did not build, did not start, or gave a wrong result. Its "
        "source is cudiag's own, so the fault lies with the compilers, the libraries, the driver "
        "or the environment. Below the table are the diagnosis of each such row and its commands.\n"
        "A row that lacks only a compiler, a driver or a GPU has not failed. Nor have the two that "
        "are wrong on purpose, shared-as-program and fully-static.",
    .explain_stack = explain_stack,
};
