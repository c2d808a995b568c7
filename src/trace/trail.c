/* Runs the model from each frame's entry to its call, and on into the next frame. The registers of
 * the real fault say that a pointer was null; only this can say where it was read from. */
#include "trace/trail.h"

#include <signal.h>
#include <sys/param.h>

#include "base/text.h"

enum { FRAME_LIMIT = 24, FRAME_BUDGET = 12000, DECISION_LIMIT = 6, ARGUMENTS = 4 };

static bool is_deliberate(const struct scene *scene)
{
    return scene->process->fault.sender != SENDER_KERNEL;
}

/* What libc and the C++ runtime do to end a program says nothing of why it ends. */
static size_t innermost_frame(struct scene *scene)
{
    size_t first = 0;
    for (size_t i = 0; is_deliberate(scene) && i < scene->frames.count; i++) {
        const struct frame *frame = scene->frames.at[i];
        const struct resident *home = scene_frame_resident(scene, i);
        if (text_equal(frame->function, "__cxa_throw"))
            return i + 1;
        if (first == i && frame->in_runtime && (!home || home->is_runtime || home->is_program))
            first++;
    }
    return first;
}

/* The one that the loader or libc's start code called. */
static size_t outermost_frame(const struct scene *scene, size_t innermost)
{
    size_t last = innermost;
    for (size_t i = innermost; i < MIN(scene->frames.count, innermost + FRAME_LIMIT); i++) {
        if (scene->frames.at[i]->in_loader)
            break;
        if (!scene->frames.at[i]->in_runtime)
            last = i;
    }
    return last;
}

static struct goal goal_of(struct scene *scene, size_t frame)
{
    uint64_t address = scene->frames.at[frame]->address;
    if (frame)
        return (struct goal){GOAL_CALL, address};
    bool is_code = space_kind(scene->space, address) == MEMORY_CODE;
    return (struct goal){is_code ? GOAL_INSTRUCTION : GOAL_WILD_JUMP, address};
}

static void mark_arguments(struct machine *machine)
{
    size_t word = machine->world->scene->space->word_size;
    for (int i = 0; i < ARGUMENTS; i++) {
        struct operand place = instruction_argument(word, i);
        struct value argument = machine_read(machine, &place, word);
        value_add_origin(&argument, (struct origin){0, ORIGIN_ARGUMENT});
        machine_write(machine, &place, word, argument);
    }
}

/* The machine as the frame's function finds it, if its caller is known. */
static struct machine enter(struct flow *flow, const struct stop *caller, size_t frame)
{
    struct world *world = &flow->world;
    struct machine machine;
    machine_start(&machine, world, 0);
    if (caller) {
        machine = caller->machine;
        machine.pc = caller->callee.address.known ? caller->callee.address.number : 0;
        machine.decisions = NULL;
    }
    if (world->watches && world->watches(world->context, world->scene->frames.at[frame]->address) &&
        scene_frame_resident(world->scene, frame) != scene_frame_resident(world->scene, frame + 1))
        mark_arguments(&machine);
    machine_push(&machine, (struct value){0});
    return machine;
}

/* A function is best entered where its caller went: it may have got here by a jump. */
static bool reach(struct flow *flow, struct machine *machine, size_t frame)
{
    struct scene *scene = flow->world.scene;
    const struct culprit *culprit = &scene->process->culprit;
    const struct object *home = process_object(scene->process, culprit->constructor.object);
    bool outermost = !machine->pc && home && !culprit->on_other_thread;
    uint64_t entries[] = {outermost ? home->bias + culprit->constructor.offset : machine->pc,
                          scene_function_start(scene, frame)};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        machine->pc = entries[i];
        flow->budget = FRAME_BUDGET;
        if (machine->pc && (!i || entries[1] != entries[0]) &&
            flow_reach(flow, machine, goal_of(scene, frame)))
            return true;
    }
    return false;
}

const struct stop *trail_stop(const struct trail *trail, size_t frame)
{
    vec_each (stop, &trail->stops)
        if (stop->frame == frame)
            return stop;
    return NULL;
}

static void retrace_frame(struct flow *flow, struct trail *trail, size_t frame)
{
    struct stop stop = {frame, .machine = enter(flow, trail_stop(trail, frame + 1), frame)};
    if (!reach(flow, &stop.machine, frame) ||
        !scene_decode(flow->world.scene, stop.machine.pc, &stop.instruction))
        return;
    if (stop.instruction.action == ACTION_CALL || stop.instruction.action == ACTION_JUMP)
        stop.callee = flow_destination(&stop.machine, &stop.instruction);
    vec_add(flow->world.arena, &trail->stops, stop);
}

/* The last branch at which the program could still have gone on to return. */
static struct value deciding_value(struct flow *flow, const struct trail *trail, size_t frame)
{
    for (const struct stop *stop; (stop = trail_stop(trail, frame)); frame++) {
        int left = DECISION_LIMIT;
        for (const struct decision *at = stop->machine.decisions; at; at = at->before) {
            if (!left--)
                return (struct value){0};
            if (flow_is_decisive(flow, at, goal_of(flow->world.scene, frame)))
                return at->cause;
        }
    }
    return (struct value){0};
}

static struct value faulting_value(struct scene *scene, const struct trail *trail)
{
    bool jumped = goal_of(scene, 0).kind == GOAL_WILD_JUMP;
    const struct stop *stop = trail_stop(trail, 0);
    stop = stop || !jumped ? stop : trail_stop(trail, 1);
    if (!stop || jumped)
        return stop ? stop->callee.address : (struct value){0};
    struct machine machine = stop->machine;
    const struct instruction *instruction = &stop->instruction;
    if (scene->process->fault.signal == SIGFPE)
        return machine_read(&machine, &instruction->source, instruction->width);
    const struct operand *operands[] = {&instruction->memory, &instruction->source,
                                        &instruction->target};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (operands[i]->kind == OPERAND_MEMORY &&
            space_kind(scene->space, instruction_address(operands[i], scene->registers)) !=
                MEMORY_DATA)
            return machine_address(&machine, operands[i]);
    return (struct value){0};
}

static void find_cause(struct flow *flow, struct trail *trail, size_t innermost)
{
    struct scene *scene = flow->world.scene;
    bool decided = is_deliberate(scene) || scene->process->crash.trap;
    if (!decided) {
        trail->cause = faulting_value(scene, trail);
        bool counts = trail->cause.scalar || scene->process->fault.signal == SIGFPE;
        trail->tie = counts ? TIED_NUMBER : TIED_POINTER;
        /* Where it sees a pointer to be null, a compiler gives that path a constant address. */
        decided = trail->cause.known && trail->cause.number < MODEL_HEAP &&
                  !value_has_origin(&trail->cause);
    }
    if (decided) {
        trail->cause = deciding_value(flow, trail, innermost);
        trail->tie = TIED_DECISION;
    }
}

struct trail trail_retrace(struct flow *flow)
{
    struct scene *scene = flow->world.scene;
    struct trail trail = {0};
    size_t innermost = innermost_frame(scene);
    if (innermost >= scene->frames.count)
        return trail;
    flow->world.effects = (struct effects){0};
    for (size_t frame = outermost_frame(scene, innermost) + 1; frame-- > innermost;)
        retrace_frame(flow, &trail, frame);
    find_cause(flow, &trail, innermost);
    trail.effects = flow->world.effects;
    flow->world.effects = (struct effects){0};
    return trail;
}
