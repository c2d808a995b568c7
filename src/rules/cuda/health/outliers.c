/* No one run's evidence shows this, so the rule that it belongs to is not asked. */
#include "rules/cuda/health/outliers.h"

#include <stdlib.h>

#include "rules/ask.h"
#include "rules/cuda/health/checks.h"
#include "rules/length.h"

enum { LINE_LIMIT = 12 };

static int worst_first(const void *left, const void *right)
{
    const struct gpu_rate *one = left, *other = right;
    double difference = one->value / one->median - other->value / other->median;
    return (difference > 0) - (difference < 0);
}

static const char *place_of(struct context *it, const struct gpu_rate *rate)
{
    return arena_printf(it->arena, "%s on %s", health_gpu_words(it, rate->ordinal, rate->bus_id),
                        brief(it, rate->host));
}

struct finding health_outliers_finding(struct arena *arena, struct gpu_rates *outliers)
{
    const struct rule *rule = rules_find("cuda-gpu-degraded");
    struct context it = rules_question(arena, &(struct evidence){0}, NULL, ASK_PROBE);
    it.finding =
        (struct finding){.id = rule->id, .severity = SEVERITY_WARNING, .actor = rule->actor};
    qsort(outliers->at, outliers->count, sizeof *outliers->at, worst_first);
    const struct gpu_rate *worst = outliers->at;
    set_summary(&it, "%s is the outlier in the %s check", place_of(&it, worst), worst->check);
    health_identify(&it, worst->ordinal, worst->bus_id, worst->check);
    add_key_fact(&it, "host", worst->host);
    for (const struct gpu_rate *rate = worst; rate < worst + outliers->count; rate++) {
        if (rate - worst == LINE_LIMIT) {
            add_evidence(&it, "There are %zu more.", outliers->count - LINE_LIMIT);
            break;
        }
        add_evidence(&it, "%s, %s: %s.", place_of(&it, rate), rate->check,
                     gpu_outlier_words(arena, rate));
        health_advise(&it, rate->check);
    }
    add_evidence(&it, "Who must act: the administrator.");
    struct finding finding = finish_finding(&it);
    length_bound(arena, &finding);
    return finding;
}
