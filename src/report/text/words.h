/* The model's words for its enums, for evidence that may come from a later release. */
#pragma once

#include "model/process.h"
#include "model/unknown.h"

/* Looks an enum up in an array. */
#define ENUM_ENTRY(table, value, unknown) (enum_is_known(value) ? (table)[value] : (unknown))

const char *words_for_outcome(struct arena *arena, const struct outcome *outcome);
const char *words_for_stage(const struct process *process);
/* "RUNPATH", or "?" if there is none. */
const char *words_for_source(enum source source);
/* "the RUNPATH of libx.so" */
const char *words_for_origin(struct arena *arena, const struct copy *copy);
const char *words_for_flaw(struct arena *arena, const struct copy *copy);
const char *words_for_targets(struct arena *arena, const struct device_code *code);
