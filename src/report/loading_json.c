/* The JSON names of the loader's evidence. */
#include "model/loading.h"
#include "report/schemas.h"

const struct schema loading_schema =
    SCHEMA(struct loading, OPTIONAL_FIELD(struct loading, loader_message));
