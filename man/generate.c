/* Fills the manual's template from the tables that cudiag itself uses: standard input to output. */
#include <config.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/options.h"
#include "rules/rule.h"

enum { LINE_LIMIT = 1024 };

static void put_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\''))
            fputs("\\&", stdout);
        if (*at == '\n')
            fputs("\n.IP\n", stdout);
        else if (*at == '-' || *at == '\\')
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*at);
    }
}

static void put_item(const char *term, const char *text)
{
    fputs(".TP\n\\fB", stdout);
    put_text(term);
    fputs("\\fR\n", stdout);
    put_text(text);
    putchar('\n');
}

static void put_options(struct arena *arena, bool modes)
{
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        if ((entry->mode != ACTION_RUN) == modes)
            put_item(option_synopsis(arena, entry), entry->help);
}

static void expand(struct arena *arena, const char *line)
{
    if (text_equal(line, "@TITLE@\n"))
        puts(".TH CUDIAG 1 \"\" \"cudiag " PACKAGE_VERSION "\" \"User Commands\"");
    else if (text_equal(line, "@MODES@\n") || text_equal(line, "@OPTIONS@\n"))
        put_options(arena, text_equal(line, "@MODES@\n"));
    else if (text_equal(line, "@STATUSES@\n"))
        for (const struct exit_status_entry *entry = exit_status_table; entry->status; entry++)
            put_item(entry->status, entry->meaning);
    else if (text_equal(line, "@FINDINGS@\n"))
        for (const struct rule *const *rule = rule_registry; *rule; rule++)
            put_item((*rule)->id, arena_printf(arena, "Meaning: %s.\n%s", (*rule)->summary,
                                               (*rule)->explanation));
    else
        fputs(line, stdout);
}

int main(void)
{
    SCRATCH_ARENA(arena);
    char line[LINE_LIMIT];
    puts(".\\\" Generated from cudiag.1.in by `make update-man`.");
    while (fgets(line, sizeof line, stdin))
        expand(&arena, line);
    return fflush(stdout) != 0;
}
