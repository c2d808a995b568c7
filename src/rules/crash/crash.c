/* A fatal signal of the program's own making, outside any constructor. */
#include "base/text.h"
#include "rules/crash/fault.h"

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct frame *frame = fault_frame(process);
    if (!fault_is_own(process))
        return false;
    finding_summary(arena, finding, "%s crashed with %s%s%s", path_base(process_name(process)),
                    text_signal(arena, process->fault.signal), frame ? " in " : "",
                    frame ? frame_words(arena, frame) : "");
    if (process->outcome.stage == STAGE_MAIN && !process->outcome.stage_assumed)
        finding_evidence(arena, finding,
                         "Start-up was fine: the libraries loaded, the constructors returned and "
                         "main had begun.");
    else
        finding_evidence(arena, finding, "It crashed %s.", outcome_when_words(&process->outcome));
    fault_tell(inquiry, finding);
    fault_fix_constructor(inquiry, finding);
    fault_fix_by_debugging(inquiry, finding);
    return true;
}

const struct rule rule_crash = {
    .id = "crash",
    .rank = RANK_CRASH,
    .summary = "a fatal signal outside any constructor",
    .explanation =
        "The program faulted or aborted, and no constructor was running. It can look like a "
        "failure "
        "to start, because output that is still buffered is lost with the process.\n"
        "If a handler took the signal and then ended the program, as Fortran and MPI runtimes do, "
        "the backtrace is that of the fault itself. A signal that the program recovers from is not "
        "a crash.",
    .explain = explain,
};
