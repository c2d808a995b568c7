/* The rates of all the GPUs in the records of --probe=full. */
#pragma once

#include "base/map.h"
#include "model/finding.h"

/* Ready for use when zeroed. */
struct gpu_survey {
    struct gpu_rates rates;
    struct map places, texts;
};

/* Keeps nothing of the record's memory. */
void gpu_survey_add(struct arena *arena, struct gpu_survey *survey,
                    const struct run_record *record);
/* Adds a warning to the merged report if a GPU lags behind its like. */
void gpu_survey_conclude(struct arena *arena, struct gpu_survey *survey, struct report *merged);
