/* Its length does not grow with the number of files or of causes, except under -v. */
#include "report/text/scan_text.h"

#include <sys/param.h>

#include "base/text.h"
#include "report/text/finding_text.h"

enum { PATHS_SHOWN = 3, UNSEEN_SHOWN = 10, CAUSES_LISTED = 20 };

static size_t shown_of(const struct page *page, size_t count, size_t limit)
{
    return page->verbose ? count : MIN(count, limit);
}

static void list_lines(struct page *page, const char *label, const struct strings *lines,
                       size_t limit)
{
    size_t shown = shown_of(page, lines->count, limit);
    for (size_t i = 0; i < shown; i++)
        page_line(page, "  %s%s", label, lines->at[i]);
    if (shown < lines->count)
        page_line(page, "  %s%zu more (see -v)", *label ? label : "and ", lines->count - shown);
}

static void headline(struct page *page, const struct report *report)
{
    const struct scan_totals *scan = &report->evidence.scan;
    const char *node = report->evidence.other_node.name;
    const char *all = arena_printf(page->arena, "%d program%s", scan->checked,
                                   scan->checked == 1 ? " or library" : "s and libraries"),
               *where = node ? arena_printf(page->arena, " on %s", node) : "";
    size_t errors = 0;
    vec_each (finding, &report->findings)
        errors += finding->severity == SEVERITY_ERROR;
    page_put(page, STYLE_BOLD, "cudiag: ");
    if (errors)
        page_put(page, STYLE_PLAIN, "%d of %s would not load%s, for %zu reason%s", scan->failed,
                 all, where, errors, text_plural(errors));
    else if (scan->checked)
        page_put(page, STYLE_PLAIN, "%s should load%s", all, where);
    else
        page_put(page, STYLE_PLAIN, "%s", report->verdict.summary);
    if (scan->warned)
        page_put(page, STYLE_PLAIN, "; %d with a warning", scan->warned);
    if (scan->unchecked)
        page_put(page, STYLE_PLAIN, "; %d path%s could not be checked", scan->unchecked,
                 text_plural(scan->unchecked));
    page_end_line(page);
}

static void line_of_passed_over(struct page *page, const struct passed_over *passed)
{
    const struct {
        int count;
        const char *one, *many;
    } kinds[] = {{passed->not_elf, "file that is not ELF", "files that are not ELF"},
                 {passed->links, "link", "links"},
                 {passed->special, "special file", "special files"},
                 {passed->other_machine, "file for another machine", "files for another machine"},
                 {passed->debug_files, "debug file", "debug files"},
                 {passed->object_files, "object file", "object files"},
                 {passed->cores, "core file", "core files"},
                 {passed->images, "static file without an execute bit",
                  "static files without an execute bit"}};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].count)
            vec_add(page->arena, &words,
                    arena_printf(page->arena, "%d %s", kinds[i].count,
                                 kinds[i].count == 1 ? kinds[i].one : kinds[i].many));
    if (words.count)
        page_line(page, "  passed over: %s", strings_join(page->arena, &words, ", "));
}

static void lines_of_plug_ins(struct page *page, const struct strings *plug_ins)
{
    if (page->verbose)
        list_lines(page, "depends on what loads it: ", plug_ins, 0);
    else if (plug_ins->count)
        page_line(page,
                  "  taken for plug-ins: %zu need%s symbols or libraries from a host (see -v)",
                  plug_ins->count, plug_ins->count == 1 ? "s" : "");
}

static void cause_paragraph(struct page *page, const struct group *group,
                            const struct finding *finding)
{
    page_end_line(page);
    page_put(page, STYLE_BOLD, "%d file%s", group->count, text_plural(group->count));
    page_line(page, "%s:", group->count > 1 ? "; shown for the first" : "");
    list_lines(page, "", &group->paths, PATHS_SHOWN);
    text_finding(page, finding);
}

void text_scan(struct page *page, const struct report *report)
{
    const struct evidence *evidence = &report->evidence;
    size_t causes = MIN(report->groups.count, report->findings.count),
           whole = shown_of(page, causes, SCAN_CAUSES_SHOWN),
           listed = shown_of(page, causes, SCAN_CAUSES_SHOWN + CAUSES_LISTED);
    headline(page, report);
    lines_of_plug_ins(page, &evidence->scan.plug_ins);
    line_of_passed_over(page, &evidence->scan.passed_over);
    list_lines(page, "not seen: ", &evidence->unseen, UNSEEN_SHOWN);
    text_unknowns(page, &report->unknowns);
    for (size_t i = 0; i < whole; i++)
        cause_paragraph(page, &report->groups.at[i], &report->findings.at[i]);
    if (whole < causes)
        page_end_line(page);
    for (size_t i = whole; i < listed; i++) {
        const struct group *group = &report->groups.at[i];
        page_line(page, "%d file%s: %s: %s", group->count, text_plural(group->count),
                  report->findings.at[i].severity == SEVERITY_ERROR ? "error" : "warning",
                  group->summary);
    }
    if (whole < causes)
        page_line(page, "(-v or --json gives all %zu causes in full)", causes);
}
