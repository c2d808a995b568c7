/* The call that breaks a capture often goes unchecked. Every later one, up to the capture's end,
 * then says only that there was a previous error. */
#include "rules/cuda/capture.h"

#include "base/text.h"
#include "model/cuda_error.h"

/* A program that ignores the end of the capture goes on with no graph. */
static const struct cuda_call *failed_end_before(const struct cuda_use *cuda,
                                                 const struct cuda_call *call)
{
    vec_each_reversed (other, &cuda->failures)
        if (text_equal(other->name, "cuStreamEndCapture") && !other->recovered &&
            other->time_ns < call->time_ns)
            return other;
    return NULL;
}

/* The first that says so; else the first failure of any kind while streams were being captured. */
static const struct cuda_call *first_in_capture(const struct cuda_use *cuda,
                                                const struct cuda_call *sequel)
{
    const struct cuda_call *found = NULL;
    vec_each (call, &cuda->failures)
        if (call->capture && call->capture == sequel->capture &&
            call->result != CUDA_CAPTURE_INVALIDATED &&
            (!found || (cuda_error_breaks_capture(call->result) &&
                        !cuda_error_breaks_capture(found->result))))
            found = call;
    return found;
}

const struct cuda_call *capture_breaker(const struct cuda_use *cuda, const struct cuda_call *call)
{
    const struct cuda_call *end =
        text_starts(call->name, "cuGraph") ? failed_end_before(cuda, call) : NULL;
    call = end ? end : call;
    if (call->result != CUDA_CAPTURE_INVALIDATED && !cuda_error_breaks_capture(call->result))
        return NULL;
    const struct cuda_call *first = first_in_capture(cuda, call);
    if (first &&
        (call->result == CUDA_CAPTURE_INVALIDATED || cuda_error_breaks_capture(first->result)))
        return first;
    vec_each (kept, &cuda->failures)
        if (kept->time_ns == call->time_ns && cuda_error_breaks_capture(kept->result))
            return kept;
    return NULL;
}
