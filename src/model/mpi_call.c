/* An entry point often jumps on to a function with another name or none. The name then comes from
 * what its caller imports. */
#include "model/mpi_call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "model/frame_owner.h"
#include "model/known_object.h"
#include "model/nccl.h"

/* What follows MPI_, PMPI_, mpi_ or pmpi_; or NULL. */
static const char *after_prefix(const char *function)
{
    if (function && tolower((unsigned char)*function) == 'p')
        function++;
    return function && strncasecmp(function, "mpi_", 4) == 0 && function[4] ? function + 4 : NULL;
}

const struct frame *mpi_call_entry(const struct frames *frames)
{
    const struct frame *entry = NULL;
    vec_each (frame, frames) {
        /* In a static link, the same function has both names. */
        bool is_mpi = known_object_is(frame->object, KNOWN_MPI | KNOWN_NCCL) ||
                      text_starts(frame->function, "PMPI_") ||
                      (entry && text_starts(frame->function, "pmpi_"));
        if (is_mpi)
            entry = frame;
        else if (frame_owner(frames, frame) > OWNER_LIBRARY)
            break;
    }
    return entry;
}

static const char *c_spelling(struct arena *arena, const char *routine)
{
    char *name = arena_printf(arena, "MPI_%s", routine), *binding;
    for (char *letter = name + strlen("MPI_"); *letter; letter++)
        *letter =
            (char)(letter == name + strlen("MPI_") ? toupper : tolower)((unsigned char)*letter);
    if ((binding = strstr(name, "_f08")))
        *binding = 0;
    name[strcspn(name, ".")] = 0;
    for (char *end = name + strlen(name); end[-1] == '_';)
        *--end = 0;
    return name;
}

static const char *nccl_spelling(const struct frames *frames, const struct frame *entry)
{
    const char *name = entry != vec_last(frames) && text_starts(entry[1].calls, "nccl")
                           ? entry[1].calls
                           : entry->function;
    return text_starts(name, "pnccl") ? name + 1 : text_starts(name, "nccl") ? name : "NCCL";
}

const char *mpi_call_name(struct arena *arena, const struct frames *frames)
{
    const struct frame *entry = mpi_call_entry(frames);
    if (entry && known_object_is(entry->object, KNOWN_NCCL))
        return nccl_spelling(frames, entry);
    const char *routine = entry && entry != vec_last(frames) ? after_prefix(entry[1].calls) : NULL;
    for (const struct frame *frame = entry; frame && !routine;
         frame = frame == frames->at ? NULL : frame - 1)
        routine = after_prefix(frame->function);
    /* Open MPI's MPI_Finalize jumps to ompi_mpi_finalize. */
    if (!routine && entry && text_starts(entry->function, "ompi_"))
        routine = after_prefix(entry->function + strlen("ompi_"));
    return routine ? c_spelling(arena, routine) : "MPI";
}

bool mpi_call_follows_script(const struct frames *frames)
{
    SCRATCH_ARENA(scratch);
    vec_each (frame, frames)
        if (frame->interpreted)
            return false;
    return text_equal(mpi_call_name(&scratch, frames), "MPI_Finalize");
}

bool mpi_call_gathers_ranks(const char *name)
{
    return text_starts(name, "MPI_Init") || nccl_call_joins(name);
}

bool mpi_call_is_nccls(const char *name)
{
    return text_starts(name, "nccl") || text_equal(name, "NCCL");
}

bool mpi_call_polls(const char *name)
{
    static const char *const calls[] = {"MPI_Test",    "MPI_Iprobe",
                                        "MPI_Improbe", "MPI_Request_get_status",
                                        "MPI_Wtime",   "ncclCommGetAsyncError",
                                        NULL};
    return text_starts_any(name, calls);
}

bool mpi_call_is_point_to_point(const char *name)
{
    static const char *const calls[] = {"MPI_Send",  "MPI_Ssend", "MPI_Rsend",  "MPI_Recv",
                                        "MPI_Mrecv", "MPI_Probe", "MPI_Mprobe", "MPI_Wait",
                                        "ncclSend",  "ncclRecv",  NULL};
    return text_starts_any(name, calls) || mpi_call_polls(name);
}
