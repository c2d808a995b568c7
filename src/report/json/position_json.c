/* A record's head holds one position, and a report on a job one for each group of ranks. */
#include "report/json/position_json.h"

#include "model/position.h"

static const char *const states[] = {"unseen",      "in-mpi",           "computing",
                                     "blocked",     "stopped",          "raised",
                                     "reads-input", "left-before-init", "left-without-finalize",
                                     "finished",    "failed",           NULL};

const struct schema position_schema =
    SCHEMA(struct position, ENUM_FIELD(struct position, state, states),
           OPTIONAL_FIELD(struct position, frames), OPTIONAL_FIELD(struct position, call),
           FIELD_AS("moved", struct position, motion, .kind = FIELD_TRISTATE));

const struct schema position_group_schema =
    SCHEMA(struct position_group, REQUIRED_FIELD(struct position_group, ranks),
           FIELD(struct position_group, count),
           STRUCT_FIELD(struct position_group, position, position_schema, ALWAYS));
