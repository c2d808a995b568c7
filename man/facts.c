/* Copies docs/site.md from standard input, and writes its tables of facts anew from the rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/site/facts.h"

#define LAST_LINE_KEPT "<!-- From here on, generated from the rules by `make update-man`. -->\n"

enum { LINE_LIMIT = 1024 };

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *as_code(struct arena *arena, struct strings names)
{
    if (!names.count)
        return "";
    qsort(names.at, names.count, sizeof *names.at, by_name);
    return arena_printf(arena, "`%s`", strings_join(arena, &names, "`, `"));
}

static void put_rule(struct arena *arena, const struct rule *rule)
{
    struct strings groups = {0};
    for (const struct fact_group *group = fact_groups; group->label; group++)
        if (group->is_gained_by(rule))
            vec_add(arena, &groups, group->label);
    if (rule->questions != ASK_DEFAULT)
        printf("| `%s` | %s | %s |\n", rule->id, as_code(arena, facts_of_rule(arena, rule)),
               strings_join(arena, &groups, ", "));
}

int main(void)
{
    SCRATCH_ARENA(arena);
    char line[LINE_LIMIT];
    while (fgets(line, sizeof line, stdin) && !text_equal(line, LAST_LINE_KEPT))
        fputs(line, stdout);
    puts(LAST_LINE_KEPT "\n| Id | Its own facts | Groups |\n|---|---|---|");
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        put_rule(&arena, *rule);
    puts("\n| Group | When | Facts |\n|---|---|---|");
    for (const struct fact_group *group = fact_groups; group->label; group++)
        printf("| %s | %s | %s |\n", group->label, group->when,
               as_code(&arena, facts_of_group(&arena, group)));
    return fflush(stdout) != 0;
}
