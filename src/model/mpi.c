/* What the collectors and the rules both know of MPI. */
#include "model/mpi.h"

#include "base/text.h"

const char *mpi_abi_name(enum mpi_abi abi)
{
    return abi == ABI_OPEN_MPI ? OPEN_MPI_NAME : abi == ABI_MPICH ? "MPICH" : "an unknown MPI";
}

/* The handles and callbacks of mpi.h, then the common blocks of mpif.h and of the module mpi. */
enum mpi_abi mpi_abi_of_symbol(const char *name)
{
    static const char *const open_mpi[] = {
        "ompi_mpi_",          "ompi_request_null",    "ompi_message_",      "OMPI_C_MPI_",
        "mpi_fortran_bottom", "mpi_fortran_in_place", "mpi_fortran_status", NULL};
    static const char *const mpich[] = {"MPIR_Dup_fn", "MPIR_F_", "MPIR_F08_", "mpipriv1_",
                                        "mpipriv2_",   "mpifcmb", NULL};
    return text_starts_any(name, open_mpi) ? ABI_OPEN_MPI
           : text_starts_any(name, mpich)  ? ABI_MPICH
                                           : ABI_UNKNOWN;
}

const char *mpi_software_words(struct arena *arena, const struct mpi_software *software)
{
    if (!software->family)
        return "an unknown MPI";
    return software->release ? arena_printf(arena, "%s %s", software->family, software->release)
                             : software->family;
}

bool mpi_ran_alone(const struct mpi_use *mpi)
{
    return mpi->world_size == 1 && (mpi->launch.size > 1 || mpi->launch.rank > 0);
}
