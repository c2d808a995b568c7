/* Turns the auditor's records into a process's objects, constructors and calls. */
#pragma once

#include "model/process.h"
#include "trace/log/log.h"
#include "trace/log/mpi_records.h"

/* At least so many of a process's latest calls: see history.h. */
enum { CALLS_KEPT = 5000 };

/* What is needed to go on reading, beside each of the process's objects. */
struct log_reader_object {
    uint64_t id, dynamic;
    size_t running; /* its unfinished constructor's index plus one, or 0 */
};

/* A thread's id in its own pid namespace, and in ours. */
struct log_reader_thread {
    int inner, ours;
};

struct log_reader {
    struct arena *arena;
    struct arena call_texts; /* of a process that makes so many calls that the older ones must go */
    struct process *process;
    int64_t origin_ns; /* the start of the run */
    struct VEC(struct log_reader_object) objects;
    struct VEC(size_t) loaded; /* the indices of those that are not known to be gone */
    unsigned objects_dropped;
    size_t recent; /* the object that the last record was about */
    int initialised, running;
    uint64_t variable_reads; /* the table's address */
    uint64_t output_buffer;  /* that of the struct output_buffer */
    uint64_t allocations;    /* that of the struct wire_allocations */
    bool unknown_loader;
    size_t spawning; /* the index plus one of a posix_spawn call that has no child yet */
    struct mpi_reader mpi;
    struct VEC(struct log_reader_thread) threads; /* the latest, if it has a pid namespace */

    const struct log *log;
    struct log_reader *parent; /* that it was forked from */
    bool state_is_read, closed;
};

/* From the start of the run. A time of 0, which stands for none, stays 0. */
int64_t log_reader_time(const struct log_reader *reader, int64_t time_ns);
void log_reader_add_thread(struct log_reader *reader, int inner, int ours);
/* Our id of a thread that the auditor names. */
int log_reader_thread(const struct log_reader *reader, int thread);
void log_reader_take(struct log_reader *reader, const struct record *written);
struct call log_reader_copy_call(struct arena *arena, struct call call);
/* Starts a forked child's reader where its parent's stands. */
void log_reader_inherit(struct log_reader *child, struct log_reader *parent);
/* Of the objects that are not known to be gone. May be NULL. */
const struct object *log_reader_object_holding(const struct log_reader *reader, uint64_t address);
/* The innermost unfinished constructor of a thread, or of any if that is 0. May be NULL. */
struct constructor *log_reader_running(const struct log_reader *reader, int thread);
/* Settles what only the end shows. */
void log_reader_close(struct log_reader *reader);
