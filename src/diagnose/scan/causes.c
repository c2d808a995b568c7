/* Each group keeps the whole finding of one of its files, as a merged job does of one rank. */
#include "diagnose/scan/causes.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "diagnose/scan/walk.h"
#include "report/json/report_json.h"
#include "rules/judge.h"

struct cause {
    const struct fault_of_file *shown;
    struct VEC(const struct fault_of_file *) files;
};
struct causes VEC(struct cause *);

static bool is_error(const struct fault_of_file *fault)
{
    return fault->gravity < GRAVITY_WARNING;
}

static int by_weight(const void *first, const void *second)
{
    const struct cause *one = *(struct cause *const *)first,
                       *other = *(struct cause *const *)second;
    if (is_error(one->shown) != is_error(other->shown))
        return is_error(one->shown) ? -1 : 1;
    if (one->files.count != other->files.count)
        return one->files.count > other->files.count ? -1 : 1;
    return strcmp(one->shown->key, other->shown->key);
}

static struct causes causes_of(struct arena *arena, const struct faults_of_files *faults)
{
    struct causes causes = {0};
    struct map by_key = {0};
    vec_each (fault, faults) {
        struct cause **cause = (struct cause **)map_place(arena, &by_key, fault->key);
        if (!*cause)
            vec_add(arena, &causes, *cause = arena_alloc(arena, sizeof **cause));
        if (!(*cause)->shown || fault->gravity < (*cause)->shown->gravity)
            (*cause)->shown = fault;
        vec_add(arena, &(*cause)->files, fault);
    }
    if (causes.count)
        qsort(causes.at, causes.count, sizeof(struct cause *), by_weight);
    return causes;
}

static const char *copy_text(struct rewriter *rewriter, const struct string_place *place,
                             const char *text)
{
    (void)place;
    return arena_strdup(rewriter->arena, text);
}

/* False if the file has changed meanwhile, or has turned out to have another cause. */
static bool judge_again(struct arena *arena, struct predictor *predictor, const char *path,
                        bool search_fix, struct finding *finding)
{
    SCRATCH_ARENA(scratch);
    const struct finding *found = predictor_predict(predictor, &scratch, path, search_fix).finding;
    if (!found || !text_equal(found->key, finding->key))
        return false;
    struct report copy = {.verdict = *found};
    copy.verdict.remedy = (struct remedy){0};
    schema_rewrite(&(struct rewriter){arena, copy_text}, &report_schema, &copy);
    *finding = copy.verdict;
    return true;
}

/* Only a library that fails alone has an error for a finding, and a warning for its group. */
static void set_severity(struct arena *arena, struct finding *finding, enum severity severity)
{
    if (finding->severity == SEVERITY_ERROR && severity == SEVERITY_WARNING)
        rules_amend(arena, finding,
                    "Only libraries miss it, and their installation has a copy. That is harmless "
                    "if their host loads that copy first.");
    finding->severity = severity;
}

static struct group group_of(struct arena *arena, const struct cause *cause,
                             const struct finding *finding, const char *host)
{
    struct group group = {.id = finding->id,
                          .key = finding->key,
                          .summary = finding->summary,
                          .count = (int)cause->files.count,
                          .ranks = "",
                          .hosts = host,
                          .shown_rank = -1};
    vec_expect(arena, &group.paths, cause->files.count);
    vec_add(arena, &group.paths, arena_strdup(arena, cause->shown->path));
    vec_each (file, &cause->files)
        if (*file != cause->shown)
            vec_add(arena, &group.paths, arena_strdup(arena, (*file)->path));
    return group;
}

static void add_cause(struct arena *arena, struct predictor *predictor, const struct cause *cause,
                      struct report *report)
{
    struct scan_totals *totals = &report->evidence.scan;
    struct finding finding = {.key = cause->shown->key};
    if (!judge_again(arena, predictor, cause->shown->path, false, &finding)) {
        totals->unchecked++;
        vec_add(arena, &report->evidence.unseen,
                arena_printf(arena, "%s, and all with its cause (%s): it changed during the scan",
                             cause->shown->path, cause->shown->key));
        return;
    }
    set_severity(arena, &finding, is_error(cause->shown) ? SEVERITY_ERROR : SEVERITY_WARNING);
    vec_add(arena, &report->findings, finding);
    vec_add(arena, &report->groups, group_of(arena, cause, &finding, report->evidence.host.name));
    vec_each (file, &cause->files)
        if (is_error(cause->shown) && (*file)->gravity != GRAVITY_WARNING)
            totals->failed++;
        else
            totals->warned++;
}

void causes_group(struct arena *arena, struct predictor *predictor,
                  const struct faults_of_files *faults, struct report *report)
{
    SCRATCH_ARENA(scratch);
    struct causes causes = causes_of(&scratch, faults);
    vec_each (cause, &causes)
        WORKER_PART (&walk_path_part, (*cause)->shown->path)
            add_cause(arena, predictor, *cause, report);
}

void causes_search_fix(struct arena *arena, struct predictor *predictor, struct report *report,
                       size_t index)
{
    struct finding *finding = &report->findings.at[index];
    struct group *group = &report->groups.at[index];
    enum severity severity = finding->severity;
    judge_again(arena, predictor, *group->paths.at, true, finding);
    set_severity(arena, finding, severity);
    group->summary = finding->summary;
}
