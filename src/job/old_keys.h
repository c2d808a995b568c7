/* Gives the records of release 1.0 the keys that this release would have written. */
#pragma once

#include "base/hash.h"
#include "model/group.h"

/* Ready for use when zeroed. */
struct old_keys {
    struct arena arena;
    struct strings causes;
    struct hash_table by_verdict, by_run; /* to a place in `causes`, from 1 */
};

/* The cause to merge the record under: its own, unless it is of a failure and from 1.0. */
const char *old_keys_cause(struct old_keys *keys, const struct run_record *record);
void old_keys_free(struct old_keys *keys);
