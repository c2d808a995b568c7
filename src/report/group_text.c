/* The text of a merged report, and of a comparison. */
#include "base/text.h"
#include "report/text.h"

enum { RANGE_CHARACTERS = 400, PROGRAMS_SHOWN = 8, MINOR_SHOWN = 12 };

static const char *who(struct page *page, const struct group *group)
{
    struct arena *arena = page->arena;
    size_t limit = page->verbose ? SIZE_MAX : RANGE_CHARACTERS;
    const char *hosts = text_shorten(arena, group->hosts, limit);
    if (*group->ranks)
        return arena_printf(arena, "rank%s %s on %s", text_plural(group->count),
                            text_shorten(arena, group->ranks, limit), hosts);
    struct strings shown = group->programs;
    bool more = shown.count > PROGRAMS_SHOWN && !page->verbose;
    shown.count = more ? PROGRAMS_SHOWN : shown.count;
    return arena_printf(arena, "%d run%s on %s (%s%s)", group->count, text_plural(group->count),
                        hosts, strings_join(arena, &shown, ", "), more ? ", ..." : "");
}

static const char *or_absent(const char *value)
{
    return value ? value : "absent";
}

static void cause_paragraph(struct page *page, const struct group *group,
                            const struct finding *finding, const char *others)
{
    page_end_line(page);
    page_put(page, STYLE_BOLD, "%s:", who(page, group));
    page_end_line(page);
    text_finding(page, finding);
    vec_each (difference, &group->differences)
        page_line(page, "  differs in %s: %s; for the %s, %s", difference->what,
                  or_absent(difference->bad), others, or_absent(difference->good));
}

void text_groups(struct page *page, const struct report *report)
{
    int total = 0, failed = 0, causes = 0;
    bool ranks = false, any_healthy = false;
    vec_each (group, &report->groups) {
        bool healthy = text_equal(group->id, "ok");
        total += group->count;
        failed += healthy || group->victim ? 0 : group->count;
        causes += !healthy && !group->victim;
        ranks |= *group->ranks != 0;
        any_healthy |= healthy;
    }
    page_put(page, STYLE_BOLD, "cudiag: ");
    page_put(page, STYLE_PLAIN, "%d of %d %s%s failed", failed, total, ranks ? "rank" : "run",
             text_plural(total));
    page_line(page, "%s",
              causes ? arena_printf(page->arena, ", for %d reason%s", causes, text_plural(causes))
                     : "");
    vec_each (what, &report->evidence.unseen)
        page_line(page, "  not seen: %s", *what);
    vec_each (group, &report->groups) {
        size_t index = group - report->groups.at;
        if (index < (size_t)causes && index < report->findings.count) {
            cause_paragraph(page, group, &report->findings.at[index],
                            any_healthy ? "healthy" : "others");
            continue;
        }
        if (index == (size_t)causes && causes)
            page_end_line(page);
        page_line(page, "%s: %s", group->victim ? "ended by the launcher" : group->id,
                  who(page, group));
    }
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
    vec_each (what, &report->evidence.unseen)
        page_line(page, "  not seen: %s", *what);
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
