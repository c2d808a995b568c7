/* Where the runs have several programs, the same one is taken from each. */
#include "job/compare.h"

#include "base/text.h"
#include "job/properties.h"
#include "job/saved.h"
#include "report/json/mask/redact.h"
#include "rules/ask.h"

/* What a core does not record is no difference. A truncated one lacks the variables too. */
static void keep_recorded(const struct report *report, struct strings *others)
{
    static const char *const files[] = {"program ", "library ", NULL};
    const struct evidence *evidence = &report->evidence;
    size_t kept = 0;
    vec_each (property, others)
        if (evidence->mode != MODE_CORE || text_starts_any(*property, files) ||
            (text_starts(*property, "variable ") && evidence->host.variable_names.count))
            others->at[kept++] = *property;
    others->count = kept;
}

static struct differences differences_of(struct arena *arena, const struct report *good,
                                         const struct report *bad)
{
    const struct process *bad_subject = properties_subject(bad),
                         *good_subject = properties_subject(good);
    vec_each (process, &good->evidence.processes)
        if (bad_subject && !process->forked &&
            text_equal(path_base(process->path), path_base(bad_subject->path)))
            good_subject = process;
    struct strings good_properties = properties_of(arena, good, good_subject),
                   bad_properties = properties_of(arena, bad, bad_subject);
    keep_recorded(good, &bad_properties);
    keep_recorded(bad, &good_properties);
    return properties_compare(arena, &good_properties, &bad_properties, &bad->verdict);
}

static enum likeness likeness_of(const struct finding *good, const struct finding *bad)
{
    if (!good->key || !bad->key)
        return LIKENESS_NOT_KNOWN;
    if (text_equal(good->id, bad->id) && (redact_has_mask(good->key) || redact_has_mask(bad->key)))
        return LIKENESS_NOT_KNOWN;
    if (!text_equal(good->key, bad->key))
        return LIKENESS_OTHER_CAUSE;
    return rules_name_cause(good->id) ? LIKENESS_SAME_CAUSE : LIKENESS_NOT_KNOWN;
}

static bool load_run(struct arena *arena, const char *path, struct report *report,
                     struct error *error)
{
    return saved_load(arena, path, report, error) &&
           (saved_is_one_run(report) ||
            error_set(error, "cannot compare %s: %s", path, saved_why_not_one_run(report)));
}

bool compare_files(struct arena *arena, const char *good_path, const char *bad_path, bool redact,
                   struct report *report, struct error *error)
{
    struct report good = {0};
    if (!load_run(arena, good_path, &good, error) || !load_run(arena, bad_path, report, error))
        return false;
    enum likeness likeness = likeness_of(&good.verdict, &report->verdict);
    /* Each may have a user of its own, and a mask is no difference. */
    if (redact || redact_was_done(&good) || redact_was_done(report)) {
        good = redact_report(arena, &good);
        *report = redact_report(arena, report);
    }
    report->differences = differences_of(arena, &good, report);
    saved_keep_arguments(arena, &good, report);
    if (!text_equal(good.verdict.id, "ok"))
        report->good_run =
            (struct good_run){good.verdict.id, good.verdict.summary, good.verdict.key, likeness};
    report->evidence.unseen.count = 0;
    if (good.evidence.mode == MODE_CORE || report->evidence.mode == MODE_CORE)
        vec_add(arena, &report->evidence.unseen,
                "the node and its limits, which a core does not record");
    report->evidence.mode = MODE_COMPARED;
    vec_add(arena, &report->evidence.unseen,
            "the values of variables that are not on the safe list, which reports do not hold");
    return true;
}
