/* An instruction whose purpose is to stop the program. */
#include <signal.h>

#include "base/text.h"
#include "rules/crash/cause.h"

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct crash *crash = &process->crash;
    if (!cause_may_be_named(process) || !fault_is_accident(process) || !crash->trap ||
        !crash->instruction)
        return false;
    finding_summary(arena, finding, "%s ran into a trap that was compiled into it",
                    cause_place(inquiry));
    finding_evidence(arena, finding,
                     "%s came from the instruction %s (%s), which stops a program on every CPU: "
                     "no other node or -march will help.",
                     text_signal(arena, process->fault.signal), crash->trap, crash->instruction);
    finding_evidence(arena, finding,
                     process->fault.signal == SIGTRAP
                         ? "It is a breakpoint left in the code, or the padding after a function "
                           "that ran past its end for want of a return statement."
                         : "The compiler puts one where a function lacks its return statement, at "
                           "__builtin_trap, after undefined behaviour, and for a failed check.");
    cause_tell_place(inquiry, finding);
    finding_fix(arena, finding,
                "rebuild %s with -g -Werror=return-type -fsanitize=undefined, which name the cause",
                cause_object(process));
    fault_fix_by_debugging(inquiry, finding);
    return true;
}

const struct rule rule_trap_instruction = {
    .id = "trap-instruction",
    .rank = RANK_FAULT,
    .summary = "the program ran into a trap that the compiler put there",
    .explanation =
        "\"Illegal instruction\" does not always mean the wrong CPU. ud2, ud1, ud0, int3 and hlt "
        "are there to stop the program, and do so on every machine.\n"
        "A compiler emits one at the end of a C++ function that should return a value and does "
        "not, for __builtin_trap, on a path that it proved to be undefined behaviour, and for the "
        "checks of -fsanitize-trap and of hardened libraries. The fault is in the source, and "
        "often appears with a new compiler.",
    .explain = explain,
};
