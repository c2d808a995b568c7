/* glibc's fnmatch never goes back past a star, so no glob takes exponential time. */
#include "rules/site/advice.h"

#include <fnmatch.h>

#include "base/map.h"
#include "base/text.h"

enum { PROBLEMS_SHOWN = 5 };

/* To a site it is all one whether a script or cudiag itself has missed the command. */
static bool is_for_id(const struct site_entry *entry, const struct finding *finding)
{
    return text_equal(entry->id, finding->id) ||
           (text_equal(entry->id, "command-not-found") &&
            text_equal(finding->id, "program-failed") && finding_fact(finding, "command"));
}

static bool fits(const struct site_entry *entry, const struct finding *finding)
{
    if (!is_for_id(entry, finding))
        return false;
    vec_each (glob, &entry->globs) {
        const char *value = finding_fact(finding, glob->name);
        if (!value || fnmatch(glob->value, value, 0))
            return false;
    }
    return true;
}

static struct finding advised(struct arena *arena, const struct site_file *file,
                              struct finding finding)
{
    SCRATCH_ARENA(scratch);
    struct map said = {0};
    finding.site_advice = (struct strings){0};
    vec_each (entry, &file->entries)
        if (fits(entry, &finding) && map_mark(&scratch, &said, entry->say))
            vec_add(arena, &finding.site_advice, entry->say);
    return finding;
}

void advice_add(struct arena *arena, const struct site_file *file, struct report *report)
{
    if (!file->is_loaded)
        return;
    const struct report before = *report;
    report->verdict = advised(arena, file, before.verdict);
    report->findings = (__typeof__(report->findings)){0};
    vec_each (finding, &before.findings)
        vec_add(arena, &report->findings, advised(arena, file, *finding));
}

void advice_add_contact(struct arena *arena, const struct site_file *file, struct report *report)
{
    const struct strings *problems = &file->site.problems;
    struct site *site = &report->site;
    if (!file->site.file)
        return;
    *site = (struct site){.file = file->site.file,
                          .contact = file->is_loaded ? file->site.contact : site->contact};
    for (size_t i = 0; i < problems->count && i < PROBLEMS_SHOWN; i++)
        vec_add(arena, &site->problems, problems->at[i]);
    if (problems->count > PROBLEMS_SHOWN)
        vec_add(arena, &site->problems,
                arena_printf(arena, "and %zu more, which cudiag --explain=site lists",
                             problems->count - PROBLEMS_SHOWN));
}
