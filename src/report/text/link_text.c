/* The table of link modes, and how a program was built. */
#include "report/text/link_text.h"

#include <string.h>

#include "base/text.h"
#include "report/text/words.h"

enum { MODE_WIDTH = 17 };

static const char *const headings[LINK_COLUMNS] = {"built", "loaded", "constructors",
                                                   "main",  "cuInit", "kernel correct"};

static void add_linkage(struct arena *arena, struct strings *parts, const char *library,
                        enum link_form linkage)
{
    static const char *const forms[] = {
        [LINK_FORM_STATIC] = "static", [LINK_FORM_SHARED] = "shared"};
    if (linkage)
        vec_add(arena, parts,
                arena_printf(arena, "%s %s", ENUM_ENTRY(forms, linkage, "an unknown form of"),
                             library));
}

void text_build(struct page *page, const struct process *process)
{
    const struct build *build = &process->build;
    struct strings parts = {0};
    vec_each (compiler, &build->compilers)
        page_line(page, "  built by: %s", *compiler);
    if (build->links_driver)
        vec_add(page->arena, &parts, "-lcuda");
    add_linkage(page->arena, &parts, "cudart", build->cudart);
    add_linkage(page->arena, &parts, "libstdc++", build->libstdcxx);
    add_linkage(page->arena, &parts, "Intel runtime", build->intel_runtime);
    if (parts.count)
        page_line(page, "  linked with: %s", strings_join(page->arena, &parts, ", "));
    if (build->modes.count)
        page_line(page, "  link mode: %s", strings_join(page->arena, &build->modes, ", "));
}

/* Pads by characters, which printf cannot do for UTF-8. */
static void put_mark(struct page *page, const struct link_mode *row, enum link_column column)
{
    static const char *const ascii[] = {"-", "no", "yes"}, *const unicode[] = {"-", "\u2717",
                                                                               "\u2713"};
    enum link_mark mark = row->marks[column];
    enum style stopped = row->status == LINK_FAILED ? STYLE_BAD : STYLE_WARNING;
    enum style style = mark == LINK_PASSED ? STYLE_GOOD : mark ? stopped : STYLE_FAINT;
    size_t width = page->unicode ? 1 : strlen(ascii[mark]);
    page_put(page, style, "%s", (page->unicode ? unicode : ascii)[mark]);
    page_put(page, STYLE_PLAIN, "%*s", (int)(strlen(headings[column]) + 2 - width), "");
}

static void line_of_row(struct page *page, const struct link_mode *row)
{
    static const char *const words[] = {"skipped", "ok", "built", "expected-failure", "failed"};
    static const enum style styles[] = {STYLE_FAINT, STYLE_GOOD, STYLE_WARNING, STYLE_PLAIN,
                                        STYLE_BAD};
    page_put(page, STYLE_PLAIN, "%c %-*s  ", row->matches ? '*' : ' ', MODE_WIDTH, row->mode);
    for (enum link_column column = 0; column < LINK_COLUMNS; column++)
        put_mark(page, row, column);
    page_put(page, ENUM_ENTRY(styles, row->status, STYLE_WARNING), "%s",
             ENUM_ENTRY(words, row->status, UNKNOWN_NAME));
    page_end_line(page);
}

static void table(struct page *page, const struct link_modes *rows)
{
    page_put(page, STYLE_BOLD, "  %-*s  ", MODE_WIDTH, "mode");
    for (enum link_column column = 0; column < LINK_COLUMNS; column++)
        page_put(page, STYLE_BOLD, "%s  ", headings[column]);
    page_put(page, STYLE_BOLD, "status");
    page_end_line(page);
    vec_each (row, rows)
        line_of_row(page, row);
}

static void legend(struct page *page, const struct evidence *evidence)
{
    const char *device = NULL;
    size_t kept = 0, matches = 0;
    vec_each (row, &evidence->link_modes) {
        device = device ? device : row->device;
        kept += row->kept;
        matches += row->matches;
    }
    vec_each (process, &evidence->processes) {
        if (!process->build.compared)
            continue;
        page_line(page, matches ? "* linked like %s" : "No row is linked like %s",
                  path_base(process->path));
        text_build(page, process);
    }
    if (device)
        page_line(page, "GPU: %s", device);
    if (kept)
        page_line(page,
                  "%zu row%s came from --link-dir; to build afresh, delete its *.built files.",
                  kept, text_plural(kept));
}

static bool same_remark(const struct link_mode *a, const struct link_mode *b)
{
    return a->status == b->status && text_equal(a->reason, b->reason);
}

static void lines_of_diagnosis(struct page *page, const struct link_diagnosis *diagnosis)
{
    page_line(page, "  [%s] %s", diagnosis->id, diagnosis->summary);
    vec_each (line, &diagnosis->evidence)
        page_line(page, "    %s", *line);
    vec_each (line, &diagnosis->fix)
        page_line(page, "    fix: %s", *line);
}

/* Rows that ended for one reason share a paragraph, which stands where the first of them would. */
static void remark(struct page *page, const struct link_modes *rows, const struct link_mode *row)
{
    struct strings names = {0};
    vec_each (other, rows) {
        if (same_remark(other, row) && other < row)
            return;
        if (same_remark(other, row))
            vec_add(page->arena, &names, other->mode);
    }
    page_end_line(page);
    page_put(page, STYLE_BOLD, "%s:", strings_join(page->arena, &names, ", "));
    page_end_line(page);
    page_line(page, "  %s", row->reason);
    if (row->marks[LINK_COLUMN_BUILT] == LINK_STOPPED && row->command)
        page_line(page, "  command: %s", row->command);
    if (row->diagnosis.id && (row->status != LINK_BUILT || page->verbose))
        lines_of_diagnosis(page, &row->diagnosis);
}

/* An object that several rows share is listed under the first. */
static void commands(struct page *page, const struct link_modes *rows)
{
    struct strings shown = {0};
    vec_each (row, rows) {
        bool named = false;
        vec_each (command, &row->commands) {
            if (strings_contain(&shown, *command))
                continue;
            if (!shown.count) {
                page_end_line(page);
                page_line(page, "Commands, which run in this order in an empty folder:");
            }
            if (!named)
                page_line(page, "  # %s", row->mode);
            named = true;
            page_line(page, "  %s", *command);
            vec_add(page->arena, &shown, *command);
        }
    }
}

void text_link_modes(struct page *page, const struct evidence *evidence)
{
    const struct link_modes *rows = &evidence->link_modes;
    table(page, rows);
    legend(page, evidence);
    vec_each (row, rows)
        if (row->reason)
            remark(page, rows, row);
    commands(page, rows);
}
