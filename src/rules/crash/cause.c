/* Shared tests and wording of the rules that go beyond the plain crash. */
#include "rules/crash/cause.h"

#include "base/text.h"

enum { NAME_LIMIT = 120, MESSAGE_LIMIT = 400 };

bool cause_may_be_named(const struct process *process)
{
    const struct culprit *culprit = &process->culprit;
    return (fault_is_own(process) || !process->fault.signal) &&
           !(culprit->known && culprit->constructor.kind == CONSTRUCTOR_IFUNC_RESOLVER);
}

const char *cause_name(struct arena *arena, const char *name)
{
    return text_shorten(arena, name, NAME_LIMIT);
}

const char *cause_place(const struct inquiry *inquiry)
{
    const struct frame *frame = fault_frame(inquiry->process);
    return frame ? frame_words(inquiry->arena, frame) : path_base(process_name(inquiry->process));
}

const char *cause_object(const struct process *process)
{
    const struct frame *frame = fault_frame(process);
    return path_base(frame ? frame->object : process->path);
}

const char *cause_exception_words(struct arena *arena, const struct exception *exception)
{
    const char *type = cause_name(arena, exception->type);
    const char *text = exception->what ? exception->what : exception->value;
    return text ? arena_printf(arena, "%s: %s", type, text_shorten(arena, text, MESSAGE_LIMIT))
                : type;
}

void cause_tell_place(const struct inquiry *inquiry, struct finding *finding)
{
    const struct frame *frame = fault_frame(inquiry->process);
    if (frame)
        finding->subject = frame->object;
    fault_tell_constructor(inquiry, finding);
    fault_tell_frames(inquiry->arena, finding, &inquiry->process->backtrace);
}

void cause_tell_symptom(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    if (process->crash.exception.type)
        finding_evidence(arena, finding, "It ended with an uncaught %s",
                         cause_exception_words(arena, &process->crash.exception));
    else if (process->crash.overrun.size)
        finding_evidence(arena, finding, "It ended with a stack overflow.");
    else if (process->fault.signal)
        return fault_tell(inquiry, finding);
    cause_tell_place(inquiry, finding);
}

const char *cause_tie_words(enum fault_tie tie)
{
    if (tie == TIED_DECISION)
        return "The test that led to the failure took its value";
    return tie == TIED_POINTER ? "The faulting address came" : "The faulting index or divisor came";
}
