/* The ranks of one file that have started, each kept until its end is read. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "job/similar_lists.h"
#include "model/group.h"

/* Ready for use when zeroed. */
struct starts {
    struct arena arena;
    struct VEC(struct start) all; /* from malloc */
    size_t open_count;
    struct hash_table by_process; /* to a place in `all`, from 1 */
    struct map patterns;
    struct similar_lists properties;
};

/* Of the record's host and rank, and a number that tells the runs of those apart. */
uint64_t starts_hash_run(const struct run_record *record, int64_t number);

void starts_add(struct starts *starts, const struct run_record *record);
/* The start of the record's run, unless its end has been read. It lasts until another is added. */
const struct start *starts_close(struct starts *starts, const struct run_record *record);
/* The next after `start`, or the first after NULL, that has had no end; or NULL. Its record is
 * given without properties. */
const struct start *starts_next_open(const struct starts *starts, const struct start *start,
                                     struct run_record *record);
/* They last until the next call. */
const char *starts_properties(struct starts *starts, const struct start *start);
void starts_clear(struct starts *starts);
void starts_free(struct starts *starts);
