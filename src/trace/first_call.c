/* At the exec stop we know no address that holds a system-call instruction. The program's first
 * call shows one, and the loader has read none of its variables by then. */
#include "trace/first_call.h"

void first_call_on_system_call_stop(struct tracer *tracer, struct tracee *tracee)
{
    struct first_call *first = &tracee->first_call;
    pid_t pid = tracee->process.pid;
    struct registers registers;
    if (!registers_get(pid, &registers))
        return;
    if (first->stage == FIRST_CALL_REPLACED) {
        struct registers again = first->entry;
        arch_repeat_system_call(&again);
        registers_set(pid, &again);
        first->stage = FIRST_CALL_NONE;
        if (first->then)
            first->then(tracer, tracee, arch_system_call_result(&registers));
    } else if (arch_at_system_call_entry(&registers)) {
        first->entry = registers;
        arch_replace_system_call(&registers, first->call, first->arguments);
        registers_set(pid, &registers);
        first->stage = FIRST_CALL_REPLACED;
    }
}
