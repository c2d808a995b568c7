/* The judged report stays whole, since a rank is judged again after its probe. */
#include "diagnose/shown.h"

#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "host/variables.h"
#include "job/trim.h"
#include "report/json/mask/values.h"

static void add_private(struct arena *arena, const struct strings *environment, struct map *seen,
                        struct strings *variables)
{
    vec_each (variable, environment)
        if (map_mark(arena, seen, *variable) && !variable_is_safe_to_show(*variable) &&
            !variable_is_job_id(*variable))
            vec_add(arena, variables, *variable);
}

/* A process can learn a value from another. Our own are those of a first process that the report
 * had no room for. */
static struct strings private_variables(struct arena *arena, const struct evidence *evidence)
{
    struct strings variables = {0}, own = strings_of(arena, environ);
    struct map seen = {0};
    vec_each (process, &evidence->processes) {
        add_private(arena, &process->private_environment, &seen, &variables);
        add_private(arena, &process->core.secrets, &seen, &variables);
    }
    add_private(arena, &own, &seen, &variables);
    return variables;
}

struct report shown_report(struct arena *arena, const struct report *judged)
{
    SCRATCH_ARENA(scratch);
    struct report shown = *judged;
    struct strings variables = private_variables(&scratch, &judged->evidence);
    trim_report(arena, &shown);
    values_mask(arena, &variables, judged, &shown);
    return shown;
}
