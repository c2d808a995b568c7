/* A row of the link-mode table failed, and not for want of a driver or a GPU. */
#include "base/text.h"
#include "rules/writers.h"

/* Rows that failed for one reason share a line. */
static void describe_row(struct context *it, const struct link_modes *rows,
                         const struct link_mode *row)
{
    struct strings names = {0};
    vec_each (other, rows) {
        if (other->status != LINK_FAILED || !text_equal(other->reason, row->reason))
            continue;
        if (other < row)
            return;
        vec_add(it->arena, &names, other->mode);
    }
    add_evidence(it, "%s: %s", strings_join(it->arena, &names, ", "), row->reason);
    if (row->diagnosis.id)
        add_evidence(it, "  [%s] %s", row->diagnosis.id, row->diagnosis.summary);
}

static void offer_fix(struct context *it, const struct link_mode *failed,
                      const struct link_mode *working)
{
    if (failed->diagnosis.fix.count)
        add_fix(it, "%s", failed->diagnosis.fix.at[0]);
    else if (!link_mode_passed(failed, LINK_COLUMN_BUILT))
        add_fix(it,
                "run the command of %s by hand for the whole error, or choose another compiler "
                "with CC, CXX or NVCC",
                failed->mode);
    else if (text_equal(failed->mode, "abi"))
        add_fix(it, "pass such values by reference between code from different compilers");
    else if (working)
        add_fix(it, "build as in %s, which works", working->mode);
    else
        add_fix(it, "check the driver apart from the toolchain: cudiag --probe");
}

static bool check(struct context *it)
{
    const struct link_modes *rows = &it->evidence->link_modes;
    const struct link_mode *first = NULL, *working = NULL;
    struct strings names = {0};
    vec_each (row, rows) {
        if (!working && row->status == LINK_OK && link_mode_passed(row, LINK_COLUMN_KERNEL))
            working = row;
        if (row->status != LINK_FAILED)
            continue;
        first = first ? first : row;
        vec_add(it->arena, &names, row->mode);
        describe_row(it, rows, row);
    }
    if (!first)
        return false;
    it->finding.subject = first->mode;
    add_fact(it, "mode", first->mode);
    add_to_key(it, first->diagnosis.id);
    set_summary(it, "%zu link mode%s failed: %s", names.count, text_plural(names.count),
                strings_join(it->arena, &names, ", "));
    offer_fix(it, first, working);
    return true;
}

const struct rule rule_link_mode_failed = {
    .id = "link-mode-failed",
    .check = check,
    .questions = ASK_RUN,
    .precedence = PRECEDENCE_CRASH,
    .actor = ACTOR_USER,
    .facts = "mode",
    .summary = "a program that is known to be sound fails with this toolchain and driver",
    .explanation =
        "Under --link-modes, a row did not build, did not start, or gave a wrong result. Its "
        "source is cudiag's own, so the fault lies with the compilers, the libraries, the driver "
        "or the environment. Below the table are the diagnosis of each such row and its commands.\n"
        "A row that lacks only a compiler, a driver or a GPU has not failed. Nor have the two that "
        "are wrong on purpose, shared-as-program and fully-static.",
};
