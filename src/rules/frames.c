/* The runtime's frames are where a fault shows. Those of its callers are what a user can change. */
#include "rules/frames.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/known_object.h"

enum { FRAME_LIMIT = 10, OUTER_FRAMES = 3 };

const struct frame *frames_suspect(const struct frames *frames)
{
    /* A Fortran runtime is listed like any library, but only carries out a STOP or an I/O
     * statement. */
    vec_each (frame, frames)
        if (frame->object && !frame->in_runtime && !known_object_is(frame->object, KNOWN_FORTRAN))
            return frame;
    vec_each (frame, frames)
        if (frame->object && !frame->in_runtime)
            return frame;
    vec_each (frame, frames)
        if (frame->object)
            return frame;
    return NULL;
}

static bool is_worth_listing(const struct frame *frame, bool runtime_too)
{
    return frame->object && (runtime_too || !frame->in_runtime);
}

void frames_describe(struct context *it, const struct frames *frames)
{
    size_t total = 0, seen = 0;
    vec_each (frame, frames)
        total += is_worth_listing(frame, false);
    bool runtime_too = total == 0;
    vec_each (frame, frames)
        total += runtime_too && frame->object;
    vec_each (frame, frames) {
        bool shown = seen < FRAME_LIMIT - OUTER_FRAMES || seen + OUTER_FRAMES >= total;
        if (is_worth_listing(frame, runtime_too)) {
            if (shown)
                add_evidence(it, "  %s %s%s", seen ? "from" : "in  ",
                             brief_symbol(it, frame_words(it->arena, frame)),
                             frame->inlined ? ", inlined" : "");
            else if (seen == FRAME_LIMIT - OUTER_FRAMES)
                add_evidence(it, "  (more frames: see -v)");
            seen++;
        }
        if (frame->repeats && shown && seen)
            add_evidence(it, "  (%s)", frame_repeat_words(it->arena, frame));
    }
}

void frames_identify(struct context *it, const struct frame *frame, enum precision precision)
{
    if (!frame || !frame->object || frame->in_runtime)
        return;
    add_key_fact(it, "function", frame->function);
    if (frame->file)
        add_fact(it, "source", arena_printf(it->arena, "%s:%d", frame->file, frame->line));
    /* Tests that share a static library share its functions, but each has a main of its own. */
    if (!frame->function || text_equal(frame->function, "main") ||
        text_equal(frame->function, "MAIN__"))
        add_to_key(it, path_base(frame->object));
    if (precision == TO_THE_LINE && frame->file)
        add_to_key(it, arena_printf(it->arena, "%s:%d", path_base(frame->file), frame->line));
    else if (precision == TO_THE_LINE && !frame->function)
        add_to_key(it, arena_printf(it->arena, "0x%" PRIx64, frame->offset));
}
