/* Code that was compiled for one family of MPI met the library of the other. */
#include <signal.h>

#include "base/text.h"
#include "rules/blame.h"
#include "rules/mpi/match.h"
#include "rules/remedy.h"

/* Open MPI takes a handle for an address, and reads a member of what it would point to. */
static const char *mpich_handle_at(const struct process *process)
{
    static const struct {
        uint64_t first, span;
        const char *words;
    } handles[] = {{0x44000000, 0x400, "MPI_COMM_WORLD or MPI_COMM_SELF"},
                   {0x4c000000, 0x2400, "a datatype"},
                   {0x58000000, 0x1000, "an operation"},
                   {0x54000000, 0x400, "an error handler"},
                   {0x1c000000, 0x400, "MPI_INFO_NULL"}};
    const struct frames *frames = &process->backtrace;
    if (process->mpi.library.abi != ABI_OPEN_MPI || process->fault.signal != SIGSEGV ||
        !frames->count || !text_equal(frames->at->object, process->mpi.library.path))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        if (process->fault.address - handles[i].first < handles[i].span)
            return handles[i].words;
    return NULL;
}

static void describe(struct context *it, const char *object, enum mpi_abi abi)
{
    const struct mpi_use *mpi = &it->process->mpi;
    const char *name = path_base(brief(it, object)), *own = mpi_words(it, &mpi->library);
    set_summary(it, "%s was built for %s, but the process uses %s", name, mpi_abi_name(abi), own);
    add_evidence(it, "Its MPI is %s (%s).", own, brief(it, mpi->library.path));
    if (mpi->other_library.path)
        add_evidence(it, "%s is loaded too (%s).", mpi_words(it, &mpi->other_library),
                     brief(it, mpi->other_library.path));
    add_evidence(it,
                 "Open MPI's handles and constants differ from those of MPICH, which Intel MPI, "
                 "MVAPICH and Cray MPICH share.");
    add_fix(it,
            "rebuild %s with the compiler wrappers and headers of %s, or use its build for that "
            "MPI",
            name, own);
    add_fix(it, "or build and run all of the program with %s", mpi_abi_name(abi));
    it->finding.subject = object;
    add_fact(it, "other_path", mpi->library.path);
    add_fact(it, "mpi", own);
    add_to_key(it, mpi_abi_name(abi));
}

static void describe_signs(struct context *it, const char *handle)
{
    const struct mpi_foreign *foreign = &it->process->mpi.foreign;
    if (foreign->symbol)
        add_evidence(it, "%s has the symbol %s, which comes from the headers of %s.",
                     path_base(foreign->object), brief_symbol(it, foreign->symbol),
                     mpi_abi_name(foreign->abi));
    else if (foreign->library)
        add_evidence(it, "%s is linked against %s.", path_base(foreign->object),
                     path_base(foreign->library));
    if (handle)
        add_evidence(it, "The fault came from taking MPICH's number for %s as an address.", handle);
    add_fact(it, "symbol", foreign->symbol);
}

static bool failed_in_call(struct context *it)
{
    const struct process *process = it->process;
    const struct mpi_foreign *foreign = &process->mpi.foreign;
    const struct frame *caller = process_mpi_caller(process);
    const char *handle = mpich_handle_at(process);
    if (!mpi_ended_itself(process) || !caller || !(foreign->object || handle))
        return false;
    /* The first MPI_Init takes no handle. */
    if (process_is_in_mpi_init(process) && !process->mpi.second_init_ns)
        return false;
    describe(it, caller->object, foreign->object ? foreign->abi : ABI_MPICH);
    describe_signs(it, handle);
    mpi_describe_end(it);
    return true;
}

static bool lacks_symbol(struct context *it)
{
    const struct mpi_use *mpi = &it->process->mpi;
    bool predicted = it->evidence->mode == MODE_NO_RUN;
    const struct obstacle *obstacle =
        mpi->library.abi ? blame_obstacle(it->process, predicted) : NULL;
    if (!obstacle || obstacle->kind != OBSTACLE_SYMBOL || obstacle->occasion == OCCASION_DLSYM)
        return false;
    enum mpi_abi abi = mpi_abi_of_symbol(obstacle->name);
    if (!abi || abi == mpi->library.abi || mpi->other_library.path)
        return false;
    /* A copy that fits is a better fix than a rebuild. */
    if (remedy_advise(it, &obstacle->changes))
        it->finding.actor = ACTOR_USER;
    describe(it, obstacle_needer(obstacle), abi);
    add_evidence(it, "%s needs %s, which only %s defines.", path_base(obstacle_needer(obstacle)),
                 brief_symbol(it, obstacle->name), mpi_abi_name(abi));
    add_fact(it, "symbol", obstacle->name);
    if (predicted)
        add_caveat(it, "This is predicted from the files: nothing was run.");
    return true;
}

static bool check(struct context *it)
{
    return failed_in_call(it) || lacks_symbol(it);
}

const struct rule rule_mpi_abi_mismatch = {
    .id = "mpi-abi-mismatch",
    .check = check,
    .questions = ASK_FAILURE,
    .precedence = PRECEDENCE_LOAD_CAUSE,
    .actor = ACTOR_DEVELOPER,
    .facts = "mpi other_path symbol variable",
    .summary = "code that was built for one family of MPI met the other's library",
    .explanation =
        "Open MPI and the MPICH family (MPICH, Intel MPI, MVAPICH, Cray MPICH) have the same "
        "functions, so the loader binds a caller to whichever it finds. But a handle such as "
        "MPI_COMM_WORLD is an address in one and a number in the other.\n"
        "The verdict needs a failure inside a call of MPI, and a sign that the caller belongs to "
        "the other family: a symbol from its mpi.h or mpif.h, a link against its library, or a "
        "fault at an address that is one of MPICH's handles. A symbol of one family that is "
        "undefined beside the other's library counts too.",
};
