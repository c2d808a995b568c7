/* The words come from the tables of options and of rules, as the manual's do. */
#include "cli/help.h"

#include "base/text.h"
#include "cli/draft.h"

#include "rules/ask.h"

static void put_usage(struct page *page)
{
    page_line(page, "Usage: cudiag [OPTION...] PROGRAM [ARG...]");
    page_paragraph(page, 0,
                   "Runs PROGRAM, watches it start, and says why it failed and what to do.");
    for (const struct option_entry *entry = option_table; entry->name; entry++) {
        if (entry == option_table || (entry[-1].mode && !entry->mode)) {
            page_end_line(page);
            page_line(page, entry->mode ? "Other modes:" : "Options:");
        }
        page_line(page, "  %s", option_synopsis(page->arena, entry));
        page_paragraph(page, 6, entry->help);
    }
    page_end_line(page);
    page_line(page, "Exit status:");
    for (const struct exit_status_entry *entry = exit_status_table; entry->status; entry++) {
        page_line(page, "  %s", entry->status);
        page_paragraph(page, 6, entry->meaning);
    }
}

static void put_explanation(struct page *page, const struct rule *rule)
{
    page_put(page, STYLE_BOLD, "%s", rule->id);
    page_line(page, ": %s", rule->summary);
    struct strings paragraphs = text_split(page->arena, rule->explanation, "\n");
    vec_each (paragraph, &paragraphs) {
        page_end_line(page);
        page_paragraph(page, 0, *paragraph);
    }
}

static void put_rule_list(struct page *page)
{
    for (const struct rule *const *rule = rule_registry; *rule; rule++) {
        page_put(page, STYLE_BOLD, "%-24s", (*rule)->id);
        page_line(page, " %s", (*rule)->summary);
    }
}

bool help_print(struct arena *arena, const struct options *options, const struct output *output,
                const char *version, struct error *error)
{
    const struct rule *rule = options->explain_id ? rules_find(options->explain_id) : NULL;
    if (options->explain_id && !rule)
        return error_set(error, "no finding has the id '%s' (cudiag --explain lists them)",
                         options->explain_id);
    struct draft draft;
    draft_begin(&draft, arena, options, output);
    if (options->action == ACTION_VERSION)
        page_line(&draft.page, "cudiag %s", version);
    else if (options->action == ACTION_HELP)
        put_usage(&draft.page);
    else if (rule)
        put_explanation(&draft.page, rule);
    else
        put_rule_list(&draft.page);
    return draft_send(&draft, output, error);
}
