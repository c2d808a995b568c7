/* The JSON names of a crash's details. */
#include "model/crash.h"
#include "report/schemas.h"

const struct schema crash_schema = SCHEMA(struct crash, OPTIONAL_FIELD(struct crash, instruction));
