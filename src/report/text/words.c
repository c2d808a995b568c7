/* Only a saved report can hold an unknown value, so the model's own functions do not expect one. */
#include "report/text/words.h"

#include "base/text.h"

const char *words_for_outcome(struct arena *arena, const struct outcome *outcome)
{
    if (!enum_is_known(outcome->ending))
        return "had an unknown outcome";
    return arena_printf(arena, "%s%s", outcome_words(arena, outcome),
                        outcome->core_dumped ? " (core dumped)" : "");
}

const char *words_for_stage(const struct process *process)
{
    return enum_is_known(process->outcome.stage) ? process_when_words(process)
                                                 : "at an unknown stage";
}

const char *words_for_source(enum source source)
{
    return !enum_is_known(source) ? "unknown source" : source ? source_name(source) : "?";
}

const char *words_for_origin(struct arena *arena, const struct copy *copy)
{
    return enum_is_known(copy->source) ? copy_source_words(arena, copy) : "an unknown source";
}

const char *words_for_flaw(struct arena *arena, const struct copy *copy)
{
    return enum_is_known(copy->flaw) ? copy_flaw_words(arena, copy) : "has an unknown flaw";
}

const char *words_for_targets(struct arena *arena, const struct device_code *code)
{
    struct gpu_targets all = device_code_targets(arena, code, NULL), known = {0};
    struct strings words = {0};
    vec_each (target, &all)
        if (enum_is_known(target->variant))
            vec_add(arena, &known, *target);
    if (known.count)
        vec_add(arena, &words, gpu_targets_words(arena, &known));
    vec_each (target, &all)
        if (!enum_is_known(target->variant))
            vec_add(arena, &words,
                    arena_printf(arena, "an unknown variant of %s_%d",
                                 target->ptx_version ? "compute" : "sm", target->capability));
    return strings_join(arena, &words, ", ");
}
