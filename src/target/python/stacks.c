/* The memory of a process that has crashed may hold anything, so every walk has a limit, and ends
 * at the first frame whose code is no code object. */
#include "target/python/stacks.h"

#include "base/worker.h"
#include "target/python/code.h"

enum { THREAD_LIMIT = 8192, FRAMES_OF_THREAD = 1 << 17, FRAMES_IN_ALL = 1 << 18 };

struct walk {
    struct target *target;
    struct python_stacks *stacks;
    const struct python_layout *layout;
    int threads_left, frames_left;
    /* Recursion, and the threads of a pool, stand at the same few places. */
    struct described {
        uint64_t code;
        int64_t offset;
        const struct frame *frame;
    } recent[127];
};

static uint64_t word(const struct walk *walk, uint64_t address)
{
    return memory_word(walk->target->memory, address);
}

static uint8_t byte(const struct walk *walk, uint64_t address)
{
    uint8_t value = 0;
    memory_read(walk->target->memory, address, &value, sizeof value);
    return value;
}

static const struct frame *describe(struct walk *walk, uint64_t code, int64_t offset)
{
    struct described *slot = &walk->recent[(code + offset) % COUNT_OF(walk->recent)];
    if (slot->frame && slot->code == code && slot->offset == offset)
        return slot->frame;
    struct frame *frame = arena_alloc(walk->target->arena, sizeof *frame);
    if (!python_code_describe(walk->target, &walk->stacks->interpreter, code, offset, frame))
        return NULL;
    *slot = (struct described){code, offset, frame};
    return frame;
}

static int64_t instruction_offset(const struct walk *walk, uint64_t frame, uint64_t code)
{
    const struct python_layout *layout = walk->layout;
    uint64_t value = word(walk, frame + layout->frame_instruction);
    if (layout->minor >= 11)
        return (int32_t)(value - code - layout->code_instructions);
    return (int64_t)(int32_t)value * (layout->minor == 10 ? PYTHON_INSTRUCTION_SIZE : 1);
}

/* Python's own tracebacks pass over a frame that has not begun, and the one that ends __init__. */
static bool is_incomplete(const struct walk *walk, uint64_t frame, uint64_t code, int64_t offset)
{
    const struct python_layout *layout = walk->layout;
    return layout->minor >= 11 &&
           byte(walk, frame + layout->frame_owner) != PYTHON_OWNED_BY_GENERATOR &&
           offset / PYTHON_INSTRUCTION_SIZE < (int32_t)word(walk, code + layout->code_first_traced);
}

static bool add_call(struct walk *walk, struct python_stack *stack, uint64_t address)
{
    /* 3.14 keeps a tag in the lowest bit. */
    uint64_t code = word(walk, address + walk->layout->frame_code) & ~UINT64_C(1);
    int64_t offset = instruction_offset(walk, address, code);
    const struct frame *frame = describe(walk, code, offset);
    if (frame && !is_incomplete(walk, address, code, offset))
        vec_add(walk->target->arena, &stack->calls,
                {frame, code ^ (uint64_t)frame->line << 40, .ends_loop = walk->layout->minor < 11,
                 .address = address});
    return frame;
}

static void end_loop(struct python_stack *stack, uint64_t anchor)
{
    struct python_call *last = vec_last(&stack->calls);
    if (last && !last->ends_loop) {
        last->ends_loop = true;
        last->anchor = anchor;
    }
}

static void read_calls(struct walk *walk, struct python_stack *stack, uint64_t state)
{
    const struct python_layout *layout = walk->layout;
    uint64_t frame = word(walk, state + layout->thread_frame), cframe = frame;
    if (layout->cframe_previous)
        frame = word(walk, cframe + layout->cframe_frame);
    for (int steps = 0; frame && steps < FRAMES_OF_THREAD && walk->frames_left-- > 0; steps++) {
        if (layout->minor >= 12 && byte(walk, frame + layout->frame_owner) >= PYTHON_OWNED_BY_LOOP)
            end_loop(stack, frame);
        else if (!add_call(walk, stack, frame))
            break;
        if (layout->frame_is_entry && byte(walk, frame + layout->frame_is_entry)) {
            end_loop(stack, cframe);
            cframe = word(walk, cframe + layout->cframe_previous);
        }
        frame = word(walk, frame + layout->frame_previous);
    }
    stack->cut_short = frame != 0;
}

/* For one of the three offsets that a version may publish itself. */
static uint64_t follow(const struct walk *walk, uint64_t address, uint64_t offset)
{
    if (walk->layout->minor >= 13)
        offset = word(walk, walk->stacks->interpreter.runtime + offset);
    return word(walk, address + offset);
}

static void read_threads(struct walk *walk, uint64_t interpreter)
{
    for (uint64_t state = follow(walk, interpreter, walk->layout->interpreter_threads);
         word(walk, state + PYTHON_THREAD_INTERPRETER) == interpreter && walk->threads_left-- > 0;
         state = word(walk, state + PYTHON_THREAD_NEXT)) {
        struct python_stack stack = {.thread = word(walk, state + walk->layout->thread_id)};
        read_calls(walk, &stack, state);
        vec_add(walk->target->arena, &walk->stacks->threads, stack);
    }
}

static void read_stacks(struct target *target, struct python_stacks *stacks)
{
    stacks->interpreter = interpreter_find(target);
    const struct python_layout *layout = stacks->interpreter.layout;
    struct walk walk = {target, stacks, layout, THREAD_LIMIT, .frames_left = FRAMES_IN_ALL};
    if (!layout)
        return;
    for (uint64_t at = follow(&walk, stacks->interpreter.runtime, layout->runtime_interpreters);
         at && walk.threads_left-- > 0; at = follow(&walk, at, layout->interpreter_next))
        read_threads(&walk, at);
}

const struct python_stacks *python_stacks(struct target *target)
{
    static const struct worker_part part = {.what = "whether it runs Python"};
    if (!target->python) {
        struct python_stacks *stacks = arena_alloc(target->arena, sizeof *stacks);
        WORKER_PART (&part, "")
            read_stacks(target, stacks);
        target->python = stacks;
    }
    int minor = target->python->interpreter.minor;
    target->process->python.version = minor ? arena_printf(target->arena, "3.%d", minor) : NULL;
    return target->python;
}
