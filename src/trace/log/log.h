/* The supervisor's end of the auditor's log. The program can scribble on it: nothing is trusted. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"
#include "model/wire.h"

#define LOG_MEMFD_NAME "cudiag"
enum { LOG_MEMFD_FLAGS = 1 /* MFD_CLOEXEC */ };

struct log;

/* A checked copy of a record. Texts that it lacks are empty. */
struct record {
    struct wire_record fields;
    const char *texts[WIRE_TEXTS];
    size_t most_to_follow; /* in this reading */
};

/* NULL if no shared memory can be had. */
struct log *log_create(unsigned flags);
/* Has an unused log go on in the new memfd at that path. */
bool log_move(struct log *log, const char *memfd);
/* Both pass over NULL. */
struct log *log_hold(struct log *log);
void log_release(struct log *log);

/* The variables that lead the auditor to the log, to go at the end of an environment.
 * Either module may be NULL. */
struct strings log_variables(struct arena *arena, const struct log *log,
                             const struct strings *environment, const char *preload_module,
                             const char *audit_module);
/* Hands over each finished record once. */
void log_read(struct log *log, void (*take)(const struct record *record, void *context),
              void *context);
/* The present content of a block that the auditor keeps rewriting. */
bool log_read_block(const struct log *log, uint32_t offset, void *block, size_t size);
/* Likewise for the start of a process's own block. False if it has none, or `log` is NULL. */
bool log_read_own_block(const struct log *log, enum wire_block_kind kind, int pid, void *block,
                        size_t size);
/* A copy of the whole block, or NULL. A process that has none costs no memory. */
const void *log_copy_own_block(struct arena *arena, const struct log *log,
                               enum wire_block_kind kind, int pid, size_t size);
/* Gives a process's blocks back, for its siblings to use. It must be past writing to them. */
void log_free_blocks(struct log *log, int pid);
/* For all processes that share it. `log` may be NULL. */
void log_clear_flag(struct log *log, enum wire_flag flag);
unsigned log_dropped(const struct log *log);
