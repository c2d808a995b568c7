/* A library such as MPItrampoline calls another's MPI_Init from its own. That is one call, with the
 * times of the outer and the library of the inner. */
#include "trace/log/mpi_records.h"

static struct frame caller_frame(struct log_reader *reader, uint64_t address)
{
    address = reader->fortran_caller ? reader->fortran_caller : address;
    const struct object *object = log_reader_object_holding(reader, address);
    return object ? (struct frame){.object = object->path,
                                   .address = address,
                                   .offset = address - object->bias}
                  : (struct frame){0};
}

static void begin_init(struct log_reader *reader, const struct wire_record *record, int64_t time_ns)
{
    static const enum pmi_socket states[] = {
        [WIRE_NO_DESCRIPTOR] = PMI_SOCKET_UNKNOWN,
        [WIRE_SOCKET] = PMI_SOCKET_OPEN,
        [WIRE_CLOSED] = PMI_SOCKET_CLOSED,
        [WIRE_NOT_SOCKET] = PMI_SOCKET_REPLACED,
    };
    struct mpi_use *mpi = &reader->process->mpi;
    if (mpi->init_ns) {
        mpi->second_init_ns = time_ns;
        mpi->second_init_done_ns = 0;
        mpi->second_init_caller = caller_frame(reader, record->a);
        return;
    }
    mpi->init_ns = time_ns;
    mpi->init_caller = caller_frame(reader, record->a);
    mpi->pmi_socket = states[record->detail % COUNT_OF(states)];
    mpi->pmi_fd = mpi->pmi_socket ? (int)record->b : 0;
}

static void end_init(struct log_reader *reader, const struct wire_record *record, int64_t time_ns)
{
    struct mpi_use *mpi = &reader->process->mpi;
    if (!mpi->world_size && (int)record->a > 0) {
        mpi->world_size = (int)record->a;
        mpi->world_rank = (int)record->b;
    }
    if (!reader->mpi_depth || --reader->mpi_depth)
        return;
    if (mpi->second_init_ns) {
        mpi->second_init_done_ns = time_ns;
    } else {
        mpi->init_done_ns = time_ns;
        mpi->init_error = (int)record->id;
    }
}

void mpi_records_take(struct log_reader *reader, const struct wire_record *record, int64_t time_ns,
                      const char *library)
{
    struct mpi_use *mpi = &reader->process->mpi;
    if (record->kind == WIRE_MPI_INIT && !reader->mpi_depth++)
        begin_init(reader, record, time_ns);
    else if (record->kind == WIRE_MPI_INIT_END)
        end_init(reader, record, time_ns);
    else if (record->kind == WIRE_MPI_FINALIZE && !mpi->finalize_ns)
        mpi->finalize_ns = time_ns;
    if (library && !mpi->init_done_ns)
        mpi->library.path = library;
    reader->fortran_caller = record->kind == WIRE_MPI_BINDING ? record->a : 0;
}
