/* A folder may hold many runs on one node. Only a GPU's latest rate counts, so that one that was
 * repaired is not named, and one that is probed often does not make the median. */
#include "job/gpu_survey.h"

#include "rules/cuda/health/outliers.h"

/* Where in `rates` this GPU's rate in this check is kept. */
static size_t index_of(struct arena *arena, struct gpu_survey *survey, const struct gpu_rate *rate)
{
    SCRATCH_ARENA(scratch);
    const char *gpu = rate->bus_id ? rate->bus_id : arena_printf(&scratch, "%d", rate->ordinal);
    const char *key = arena_printf(&scratch, "%s %s %s", rate->host, gpu, rate->check);
    size_t *index = map_get(&survey->places, key);
    if (index)
        return *index;
    index = *map_place(arena, &survey->places, arena_strdup(arena, key)) =
        arena_alloc(arena, sizeof *index);
    vec_add(arena, &survey->rates, {.time_ns = INT64_MIN});
    return *index = survey->rates.count - 1;
}

void gpu_survey_add(struct arena *arena, struct gpu_survey *survey, const struct run_record *record)
{
    vec_each (given, &record->gpu_rates) {
        if (!(given->value > 0))
            continue;
        struct gpu_rate rate = *given;
        rate.host = map_intern(arena, &survey->texts, record->host);
        rate.check = map_intern(arena, &survey->texts, rate.check);
        rate.kind = map_intern(arena, &survey->texts, rate.kind);
        rate.bus_id = map_intern(arena, &survey->texts, rate.bus_id);
        rate.time_ns = record->time_ns;
        size_t index = index_of(arena, survey, &rate);
        if (rate.time_ns >= survey->rates.at[index].time_ns)
            survey->rates.at[index] = rate;
    }
}

void gpu_survey_conclude(struct arena *arena, struct gpu_survey *survey, struct report *merged)
{
    struct gpu_rates outliers = gpu_rates_outliers(arena, &survey->rates);
    if (outliers.count)
        vec_add(arena, &merged->findings, health_outliers_finding(arena, &outliers));
}
