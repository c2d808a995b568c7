/* Prints what the bash completion has to know of cudiag's own tables. */
#include <stdio.h>

#include "base/text.h"
#include "cli/options.h"
#include "linkmodes/recipes.h"
#include "rules/rule.h"

static void put_options(void)
{
    printf("_cudiag_options='");
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        printf(" --%s%s", entry->name, entry->argument && *entry->argument != '[' ? "=" : "");
    printf("'\n_cudiag_file_modes='");
    for (const struct option_entry *entry = option_table; entry->name; entry++)
        if (entry->mode == ACTION_REPORT || entry->mode == ACTION_COMPARE ||
            entry->mode == ACTION_SCAN)
            printf(" --%s ", entry->name);
    puts("'\ndeclare -gA _cudiag_arguments=(");
    for (const struct option_entry *entry = option_table; entry->name; entry++) {
        if (entry->argument)
            printf("    [--%s]='%s'\n", entry->name, entry->argument);
        if (entry->argument && entry->letter)
            printf("    [-%c]='%s'\n", entry->letter, entry->argument);
    }
    puts(")");
}

int main(void)
{
    SCRATCH_ARENA(arena);
    struct recipes recipes = {0};
    puts("\n# From here on, generated from cudiag's own tables.");
    put_options();
    printf("_cudiag_ids='site");
    for (const struct rule *const *rule = rule_registry; *rule; rule++)
        printf(" %s", (*rule)->id);
    printf("'\n_cudiag_link_modes='");
    recipes_choose(&arena, NULL, &recipes, NULL);
    vec_each (recipe, &recipes)
        printf(" %s", (*recipe)->mode);
    puts("'");
    return fflush(stdout) != 0;
}
