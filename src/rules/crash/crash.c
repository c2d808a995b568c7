/* A fatal signal of the program's own making, outside any constructor. */
#include "base/text.h"
#include "rules/crash/advice.h"
#include "rules/crash/fault.h"
#include "rules/last_message.h"

static bool check(struct context *it)
{
    const struct process *process = it->process;
    const struct frame *frame = frames_suspect(fault_frames(process));
    if (!fault_is_own(process))
        return false;
    set_summary(it, "%s crashed with %s%s%s", path_base(process_name(process)),
                text_signal(it->arena, process->fault.signal), frame ? " in " : "",
                frame ? frame_words(it->arena, frame) : "");
    if (process->outcome.stage != STAGE_MAIN || process->outcome.stage_assumed)
        add_evidence(it, "It crashed %s.", outcome_when_words(&process->outcome));
    fault_describe(it);
    if (last_message_describe(it) && !fault_is_accident(process))
        add_fix(it, "act on that message: the program ended itself on purpose");
    fault_add_leads(it);
    fault_identify(it);
    culprit_advise(it);
    crash_advise(it);
    return true;
}

const struct rule rule_crash = {
    .id = "crash",
    .check = check,
    .questions = ASK_FAILURE,
    .precedence = PRECEDENCE_CRASH,
    .actor = ACTOR_DEVELOPER,
    .is_plain = true,
    .facts = "call constructor found_by function signal source status variable",
    .summary = "a fatal signal outside any constructor",
    .explanation =
        "The program faulted or aborted, and no constructor was running. It can look like a "
        "failure to start, because output that is still buffered is lost with the process.\n"
        "The top frame is only where the fault showed. In libc, an MPI, a BLAS, an interpreter or "
        "another installed library, the suspect is the caller and what it passed, so the report "
        "names the nearest frame of your own code or script.\n"
        "If a handler took the signal and then ended the program, as Fortran and MPI runtimes do, "
        "the backtrace is that of the fault itself. A signal that the program recovers from is not "
        "a crash.",
};
