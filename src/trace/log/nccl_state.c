/* The program can overwrite the record, so every text and index in it is checked. */
#include "trace/log/nccl_state.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "trace/log/cuda_state.h"

enum { POLL_PAUSE_S = 5 };

#define TEXT_OF(reader, field) arena_strndup((reader)->arena, (field).text, sizeof(field).text)
#define SORT(list, order) qsort((list).at, (list).count, sizeof *(list).at, order)
#define ORDER_BY(name, type, member)                                                               \
    static int name(const void *a, const void *b)                                                  \
    {                                                                                              \
        int64_t first = ((const type *)a)->member, second = ((const type *)b)->member;             \
        return (first > second) - (first < second);                                                \
    }

ORDER_BY(by_making, struct nccl_communicator, time_ns)
ORDER_BY(by_failing, struct nccl_failure, time_ns)
ORDER_BY(by_warning, struct nccl_warning, first_ns)

static bool is_awaited(const struct log_reader *reader, const struct nccl_state *state,
                       const struct nccl_state_communicator *communicator)
{
    if (communicator->stage != NCCL_JOINING)
        return false;
    for (size_t i = 0; i < NCCL_STATE_THREADS; i++)
        if (state->threads[i].since_ns >= communicator->time_ns)
            return true;
    return communicator->polled_ns && log_reader_time(reader, communicator->polled_ns) >
                                          reader->process->end_ns - POLL_PAUSE_S * NS_PER_S;
}

static void read_communicators(const struct log_reader *reader, const struct nccl_state *state)
{
    struct nccl_use *nccl = &reader->process->nccl;
    for (size_t i = 0; i < NCCL_STATE_COMMUNICATORS; i++) {
        const struct nccl_state_communicator *kept = &state->communicators[i];
        if (kept->time_ns && (uint32_t)kept->stage <= NCCL_DESTROYED)
            vec_add(reader->arena, &nccl->communicators,
                    {TEXT_OF(reader, kept->call), kept->id, kept->rank, kept->size, kept->stage,
                     log_reader_time(reader, kept->time_ns), is_awaited(reader, state, kept)});
    }
    if (nccl->communicators.count)
        SORT(nccl->communicators, by_making);
}

static void read_failures(const struct log_reader *reader, const struct nccl_state *state)
{
    struct nccl_use *nccl = &reader->process->nccl;
    for (size_t i = 0; i < NCCL_STATE_FAILURES; i++) {
        const struct nccl_state_failure *kept = &state->failures[i];
        if (kept->count)
            vec_add(
                reader->arena, &nccl->failures,
                {.call = TEXT_OF(reader, kept->site.call),
                 .result = kept->result,
                 .rank = kept->rank,
                 .size = kept->size,
                 .since_ns = log_reader_time(reader, kept->since_ns),
                 .time_ns = log_reader_time(reader, kept->site.time_ns),
                 .count = kept->count,
                 .resumed_ns = log_reader_time(reader, kept->resumed_ns),
                 .successes_after = (int64_t)(state->successes - kept->successes_before),
                 .gpu_work_after = (int64_t)(cuda_state_gpu_work(reader) - kept->gpu_work_before),
                 .stack = cuda_state_stack(reader, kept->site.stack)});
    }
    if (nccl->failures.count)
        SORT(nccl->failures, by_failing);
}

/* Some end in a newline, and a few have several lines. */
static const char *as_one_line(char *text)
{
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    for (size_t end = strlen(text); end && text[end - 1] == ' ';)
        text[--end] = 0;
    return text;
}

static void read_warnings(const struct log_reader *reader, const struct nccl_state *state)
{
    struct nccl_use *nccl = &reader->process->nccl;
    for (size_t i = 0; i < NCCL_STATE_WARNINGS; i++) {
        const struct nccl_state_warning *kept = &state->warnings[i];
        if (kept->first_ns)
            vec_add(reader->arena, &nccl->warnings,
                    {as_one_line(TEXT_OF(reader, *kept)), log_reader_time(reader, kept->first_ns),
                     log_reader_time(reader, kept->last_ns)});
    }
    if (nccl->warnings.count)
        SORT(nccl->warnings, by_warning);
}

static void read_library(const struct log_reader *reader, const struct nccl_state *state)
{
    struct nccl_use *nccl = &reader->process->nccl;
    const struct object *library = process_object_holding(reader->process, state->library);
    nccl->library = library ? library->path : NCCL_STEM;
    nccl->version = state->version;
    nccl->keeps_warnings = state->keeps_warnings;
    nccl->sees_all_warnings = state->sees_all_warnings;
    if (*state->last_operation.text)
        nccl->last_operation = TEXT_OF(reader, state->last_operation);
    nccl->variables =
        cuda_state_variables(reader->arena, state->variables, sizeof state->variables);
}

void nccl_state_close(struct log_reader *reader)
{
    SCRATCH_ARENA(scratch);
    const struct nccl_state *state = log_copy_own_block(
        &scratch, reader->log, WIRE_NCCL_STATE, process_own_pid(reader->process), sizeof *state);
    if (!state)
        return;
    read_library(reader, state);
    read_communicators(reader, state);
    read_failures(reader, state);
    read_warnings(reader, state);
}
