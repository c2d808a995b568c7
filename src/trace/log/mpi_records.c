/* A library such as MPItrampoline calls another's MPI_Init from its own. That is one call, with the
 * times of the outer and the library of the inner. */
#include "trace/log/mpi_records.h"

static struct frame caller_frame(const struct mpi_record *it)
{
    uint64_t address = it->record->fields.a;
    if (!it->caller)
        return (struct frame){0};
    return (struct frame){
        .object = it->caller->path, .address = address, .offset = address - it->caller->bias};
}

static void begin_init(struct mpi_use *mpi, const struct mpi_record *it, struct frame caller)
{
    static const enum pmi_socket states[] = {
        [WIRE_NO_DESCRIPTOR] = PMI_SOCKET_UNKNOWN,
        [WIRE_SOCKET] = PMI_SOCKET_OPEN,
        [WIRE_CLOSED] = PMI_SOCKET_CLOSED,
        [WIRE_NOT_SOCKET] = PMI_SOCKET_REPLACED,
    };
    const struct wire_record *fields = &it->record->fields;
    if (mpi->init_ns) {
        mpi->second_init_ns = it->time_ns;
        mpi->second_init_done_ns = 0;
        mpi->second_init_caller = caller;
        return;
    }
    mpi->init_ns = it->time_ns;
    mpi->init_thread = fields->thread;
    mpi->init_caller = caller;
    mpi->pmi_socket = states[fields->detail % COUNT_OF(states)];
    mpi->pmi_fd = mpi->pmi_socket ? (int)fields->b : 0;
}

static void end_init(struct mpi_reader *reader, struct mpi_use *mpi, const struct mpi_record *it)
{
    const struct wire_record *fields = &it->record->fields;
    if (!mpi->world_size && (int)fields->a > 0) {
        mpi->world_size = (int)fields->a;
        mpi->world_rank = (int)fields->b;
    }
    if (!reader->depth || --reader->depth)
        return;
    if (mpi->second_init_ns) {
        mpi->second_init_done_ns = it->time_ns;
        mpi->second_init_error = (int)fields->id;
    } else {
        mpi->init_done_ns = it->time_ns;
        mpi->init_error = (int)fields->id;
    }
}

static void take_abort(struct arena *arena, struct mpi_use *mpi, const struct record *record)
{
    mpi->abort_code = (int)record->fields.a;
    if (*record->texts[0])
        mpi->held_abort = arena_strdup(arena, record->texts[0]);
}

void mpi_records_take(struct arena *arena, struct mpi_reader *reader, struct mpi_use *mpi,
                      const struct mpi_record *it)
{
    enum wire_kind kind = it->record->fields.kind;
    if (kind == WIRE_MPI_INIT && !reader->depth++)
        begin_init(mpi, it,
                   reader->fortran_caller.object ? reader->fortran_caller : caller_frame(it));
    else if (kind == WIRE_MPI_INIT_END)
        end_init(reader, mpi, it);
    else if (kind == WIRE_MPI_FINALIZE && !mpi->finalize_ns)
        mpi->finalize_ns = it->time_ns;
    else if (kind == WIRE_MPI_ABORT)
        take_abort(arena, mpi, it->record);
    if (it->library && !mpi->init_done_ns)
        mpi->library.path = it->library->path;
    /* One binding may call another. */
    if (kind != WIRE_MPI_BINDING || !reader->fortran_caller.object)
        reader->fortran_caller = kind == WIRE_MPI_BINDING ? caller_frame(it) : (struct frame){0};
}
