/* A record's head holds one position. */
#include "report/json/position_json.h"

#include "model/position.h"

static const char *const states[] = {"unseen",
                                     "in-mpi",
                                     "computing",
                                     "blocked",
                                     "stopped",
                                     "reads-input",
                                     "left-before-init",
                                     "left-without-finalize",
                                     "finished",
                                     "failed",
                                     NULL};

const struct schema position_schema =
    SCHEMA(struct position, ENUM_FIELD(struct position, state, states),
           OPTIONAL_FIELD(struct position, frames), OPTIONAL_FIELD(struct position, call),
           OPTIONAL_FIELD(struct position, moved));
