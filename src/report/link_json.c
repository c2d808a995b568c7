/* The JSON names of the link modes. */
#include "model/link.h"
#include "report/schemas.h"

const struct schema build_schema = SCHEMA(struct build, FIELD(struct build, compilers));
const struct schema link_mode_schema = SCHEMA(struct link_mode, FIELD(struct link_mode, mode));
