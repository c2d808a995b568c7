/* The text of a merged report, and of a comparison. */
#include "report/text/group_text.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "report/text/finding_text.h"
#include "report/text/probe_text.h"
#include "report/text/site_text.h"

enum { RANGE_CHARACTERS = 200, PROGRAMS_SHOWN = 8, MINOR_SHOWN = 12 };

/* Cut after a comma, so that no number is left in part. */
static const char *short_list(struct page *page, const char *list)
{
    const char *comma = page->verbose || strlen(list) <= RANGE_CHARACTERS
                            ? NULL
                            : memrchr(list, ',', RANGE_CHARACTERS);
    return comma ? arena_printf(page->arena, "%.*s,... (see -v)", (int)(comma - list), list) : list;
}

static const char *programs_of(struct page *page, const struct group *group)
{
    struct strings shown = group->programs;
    bool more = shown.count > PROGRAMS_SHOWN && !page->verbose;
    shown.count = more ? PROGRAMS_SHOWN : shown.count;
    return arena_printf(page->arena, " (%s%s)", strings_join(page->arena, &shown, ", "),
                        more ? ", ..." : "");
}

static const char *who(struct page *page, const struct group *group)
{
    struct arena *arena = page->arena;
    const char *hosts = short_list(page, group->hosts);
    if (!*group->ranks)
        return arena_printf(arena, "%d run%s on %s%s", group->count, text_plural(group->count),
                            hosts, programs_of(page, group));
    return arena_printf(arena, "rank%s %s on %s%s", strpbrk(group->ranks, ",-") ? "s" : "",
                        short_list(page, group->ranks), hosts,
                        group->programs.count > 1 ? programs_of(page, group) : "");
}

static const char *or_absent(const char *value)
{
    return value ? value : "absent";
}

static void difference_line(struct page *page, const struct difference *difference,
                            const char *others)
{
    if (difference->bad)
        page_line(page, "  differs in %s: %s; for %s, %s", difference->what, difference->bad,
                  others, or_absent(difference->good));
    else
        page_line(page, "  lacks %s: for %s, %s", difference->what, others,
                  or_absent(difference->good));
}

static void cause_paragraph(struct page *page, const struct group *group,
                            const struct finding *finding, const char *others)
{
    page_end_line(page);
    page_put(page, STYLE_BOLD, "%s", who(page, group));
    if (group->count > 1 && group->shown_rank >= 0 && group->shown_host)
        page_put(page, STYLE_PLAIN, "; shown for rank %d on %s", group->shown_rank,
                 group->shown_host);
    page_line(page, "%s:", group->core_dumped ? " (core dumped)" : "");
    text_finding(page, finding);
    vec_each (difference, &group->differences)
        difference_line(page, difference, others);
}

struct totals {
    long runs, failed, victims;
    size_t causes;
    bool has_ranks;
};

static struct totals totals_of(const struct groups *groups)
{
    struct totals totals = {0};
    vec_each (group, groups) {
        bool is_cause = !text_equal(group->id, "ok") && !group->victim;
        totals.runs += group->count;
        totals.failed += is_cause ? group->count : 0;
        totals.victims += group->victim ? group->count : 0;
        totals.causes += is_cause;
        totals.has_ranks |= *group->ranks != 0;
    }
    return totals;
}

/* The first findings are the verdicts of the causes. */
static const char *ending_words(const struct totals *totals, const struct report *report)
{
    if (!report_has_error(report))
        return "ended with a warning";
    for (size_t i = 0; i < totals->causes && i < report->findings.count; i++)
        if (report->findings.at[i].severity == SEVERITY_WARNING)
            return "failed or ended with a warning";
    return "failed";
}

static void totals_line(struct page *page, const struct totals *totals, const struct report *report)
{
    const struct process *shown = report_verdict_process(report);
    const char *all = arena_printf(page->arena, "%ld %s%s", totals->runs,
                                   totals->has_ranks ? "rank" : "run", text_plural(totals->runs));
    page_put(page, STYLE_BOLD, "cudiag: ");
    if (shown && shown->outcome.ending == ENDING_UNSEEN && shown->snapshot.threads.count)
        page_line(page, "looked at %s, and left %s running", all,
                  totals->runs == 1 ? "it" : "them");
    else if (report->positions.count && text_equal(report->verdict.id, "hang"))
        page_line(page, "a job of %s ran out of time", all);
    else if (totals->causes)
        page_line(page, "%ld of %s %s, for %zu reason%s", totals->failed, all,
                  ending_words(totals, report), totals->causes, text_plural(totals->causes));
    else if (totals->victims)
        page_line(page, "%ld of %s did not finish, and none reported a failure of its own",
                  totals->victims, all);
    else
        page_line(page, "%s succeeded", all);
}

static bool is_in_tree(const struct report *report, const struct group *group)
{
    vec_each (position, &report->positions)
        if (text_equal(position->ranks, group->ranks))
            return true;
    return false;
}

void text_groups(struct page *page, const struct report *report)
{
    struct totals totals = totals_of(&report->groups);
    /* Where there is no cause, the first victim's verdict is all that is known. */
    size_t paragraphs =
        MIN(totals.causes ? totals.causes : totals.victims || report->positions.count,
            MIN(report->findings.count, report->groups.count));
    bool any_healthy = totals.failed + totals.victims < totals.runs;
    totals_line(page, &totals, report);
    vec_each (what, &report->evidence.unseen)
        page_line(page, "  not seen: %s",
                  text_starts(*what, "any record") ? short_list(page, *what) : *what);
    text_unknowns(page, &report->unknowns);
    for (size_t i = 0; i < paragraphs; i++) {
        cause_paragraph(page, &report->groups.at[i], &report->findings.at[i],
                        any_healthy ? "the healthy" : "most others");
        if (i == 0 && report->evidence.probe.attempted)
            text_probe(page, &report->evidence.probe);
    }
    if (paragraphs && paragraphs < report->groups.count && !report->positions.count)
        page_end_line(page);
    for (size_t i = paragraphs; i < report->groups.count; i++)
        if (!is_in_tree(report, &report->groups.at[i]) || page->verbose)
            page_line(page, "%s: %s", report->groups.at[i].summary,
                      who(page, &report->groups.at[i]));
    for (size_t i = paragraphs; i < report->findings.count; i++)
        if (report->findings.at[i].severity == SEVERITY_WARNING) {
            page_end_line(page);
            text_finding(page, &report->findings.at[i]);
        }
}

static void good_run_line(struct page *page, const struct good_run *good)
{
    static const char *const likeness[] = {[LIKENESS_NOT_KNOWN] = "",
                                           [LIKENESS_OTHER_CAUSE] = ", for another cause",
                                           [LIKENESS_SAME_CAUSE] = ", for the same cause"};
    if (good->id)
        page_line(page, "  the good run failed too%s: %s: %s", likeness[good->same_cause], good->id,
                  good->summary);
}

void text_differences(struct page *page, const struct report *report)
{
    size_t count = report->differences.count, minor = 0;
    page_put(page, STYLE_BOLD, "cudiag: ");
    page_line(page,
              count ? "%zu difference%s, likely causes first"
                    : "no difference in the libraries, variables, limits, CPU or driver",
              count, text_plural(count));
    page_line(page, "  the bad run: %s: %s", report->verdict.id, report->verdict.summary);
    text_site_advice(page, &report->verdict.site_advice);
    good_run_line(page, &report->good_run);
    vec_each (what, &report->evidence.unseen)
        page_line(page, "  not seen: %s", *what);
    text_unknowns(page, &report->unknowns);
    if (count)
        page_end_line(page);
    vec_each (difference, &report->differences) {
        if (difference->good && difference->bad) {
            page_put(page, STYLE_BOLD, "%s", difference->what);
            page_end_line(page);
            page_line(page, "  good: %s", difference->good);
            page_line(page, "  bad:  %s", difference->bad);
        } else if (page->verbose || minor++ < MINOR_SHOWN) {
            page_put(page, STYLE_BOLD, "%s", difference->what);
            page_line(page, ": in the %s run only: %s", difference->good ? "good" : "bad",
                      difference->good ? difference->good : or_absent(difference->bad));
        }
    }
    if (minor > MINOR_SHOWN)
        page_line(page, "(%zu more that one run alone has: see -v)", minor - MINOR_SHOWN);
}
