/* Scripts depend on these names: add, but never rename. */
#include "report/json/bisection_json.h"

#include "model/bisection.h"

static const char *const results[] = {"same", "got-past", "other", NULL};
static const char *const changes[] = {"unset",     "set",     "add",   "remove-entry",
                                      "add-entry", "reorder", "limit", NULL};
static const char *const states[] = {"none",    "found", "nothing-helps", "unsteady", "refused",
                                     "stopped", NULL};

const struct schema experiment_schema =
    SCHEMA(struct experiment, REQUIRED_FIELD(struct experiment, change),
           ENUM_FIELD(struct experiment, result, results), FIELD(struct experiment, seconds),
           OPTIONAL_FIELD(struct experiment, ending));

static const struct schema bad_setting_schema = SCHEMA(
    struct bad_setting, ENUM_FIELD(struct bad_setting, change, changes),
    REQUIRED_FIELD(struct bad_setting, name), OPTIONAL_FIELD(struct bad_setting, value),
    OPTIONAL_FIELD(struct bad_setting, file), OPTIONAL_FIELD(struct bad_setting, line),
    OPTIONAL_FIELD(struct bad_setting, module), OPTIONAL_FIELD(struct bad_setting, is_unread));

static const struct schema untested_schema =
    SCHEMA(struct untested, REQUIRED_FIELD(struct untested, name),
           REQUIRED_FIELD(struct untested, reason));

const struct schema bisection_schema =
    SCHEMA(struct bisection, ENUM_FIELD(struct bisection, state, states),
           OPTIONAL_FIELD(struct bisection, reason), OPTIONAL_FIELD(struct bisection, good),
           LIST_FIELD(struct bisection, causes, bad_setting_schema, ALWAYS),
           OPTIONAL_FIELD(struct bisection, command), OPTIONAL_FIELD(struct bisection, to_copy),
           OPTIONAL_FIELD(struct bisection, was_ended), FIELD(struct bisection, ruled_out),
           OPTIONAL_FIELD(struct bisection, blocking), OPTIONAL_FIELD(struct bisection, sufficient),
           LIST_FIELD(struct bisection, untested, untested_schema, ALWAYS));
