/* Runs the model from each frame's entry to its call, and on into the next frame. The registers of
 * the real fault say that a pointer was null; only this can say where it was read from. */
#include "crash/trail.h"

#include <signal.h>
#include <sys/param.h>

#include "base/text.h"

enum { FRAME_LIMIT = 24, FRAME_BUDGET = 12000, DECISION_LIMIT = 6, ARGUMENT_LIMIT = 6 };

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

static bool is_start_code(const struct frame *frame)
{
    static const char *const names[] = {"__libc_start_", "__libc_csu_init", "call_init", NULL};
    return frame->in_loader || (frame->in_runtime && text_starts_any(frame->function, names));
}

/* The one that the loader or libc's start code called. It is in the runtime if the user's code
 * ended in a jump to there. */
static size_t outermost_frame(const struct scene *scene, size_t innermost)
{
    size_t last = innermost;
    for (size_t i = innermost; i < MIN(scene->frames.count, innermost + FRAME_LIMIT); i++) {
        if (is_start_code(scene->frames.at[i]))
            return scene->frames.at[last]->in_runtime && i > innermost ? i - 1 : last;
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
        machine.jumps = (struct value){0};
    }
    struct value marks = {0};
    if (world->watches && world->watches(world->context, world->scene->frames.at[frame]->address) &&
        scene_frame_resident(world->scene, frame) != scene_frame_resident(world->scene, frame + 1))
        value_add_origin(&marks, (struct origin){0, ORIGIN_ARGUMENT});
    machine_pass_arguments(&machine, &marks);
    machine_push(&machine, (struct value){0});
    return machine;
}

static bool reach_from(struct flow *flow, struct machine *machine, uint64_t entry, size_t frame)
{
    machine->pc = entry;
    flow->budget = FRAME_BUDGET;
    return entry && flow_reach(flow, machine, goal_of(flow->world.scene, frame));
}

/* Where the thread entered the user's code, if it has no caller there: at a constructor or main. */
static uint64_t first_entry(struct scene *scene, size_t frame)
{
    const struct culprit *culprit = &scene->process->culprit;
    const struct object *home = process_object(scene->process, culprit->constructor.object);
    const struct resident *caller = scene_frame_resident(scene, frame + 1);
    uint64_t main_address;
    if (home && !culprit->on_other_thread)
        return home->bias + culprit->constructor.offset;
    if (!caller || !caller->is_libc || scene->thread != scene->process->pid ||
        text_equal(scene->frames.at[frame]->function, "main"))
        return 0;
    vec_each (resident, &scene->residents)
        if (resident->is_program &&
            function_main(&resident_open(scene, resident)->binary, &main_address))
            return resident->object->bias + main_address;
    return 0;
}

/* A frame's own function comes last, since the thread may have got there by a jump. */
static bool reach(struct flow *flow, struct machine *machine, size_t frame)
{
    struct scene *scene = flow->world.scene;
    uint64_t entry = machine->pc ? machine->pc : first_entry(scene, frame);
    uint64_t start = scene_function_start(scene, frame);
    return reach_from(flow, machine, entry, frame) ||
           reach_from(flow, machine, scene_hot_start(scene, frame), frame) ||
           (start != entry && reach_from(flow, machine, start, frame));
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

/* The model gets lost in a function like printf. But an argument that is the very address
 * speaks for itself, unless it is 0 as any stale register may be. */
static struct value faulting_argument(struct flow *flow, const struct trail *trail)
{
    struct scene *scene = flow->world.scene;
    size_t frame = 0;
    while (frame < scene->frames.count && scene->frames.at[frame]->in_runtime &&
           !is_start_code(scene->frames.at[frame]))
        frame++;
    if (!frame-- || scene->process->fault.memory != MEMORY_UNMAPPED)
        return (struct value){0};
    struct machine machine = enter(flow, trail_stop(trail, frame + 1), frame);
    machine.pc = machine.pc ? machine.pc : first_entry(scene, frame);
    flow->budget = FRAME_BUDGET;
    if (!flow_reach(flow, &machine,
                    (struct goal){GOAL_INSTRUCTION, scene_function_start(scene, frame)}))
        return (struct value){0};
    for (int i = 0; i < ARGUMENT_LIMIT; i++) {
        struct value argument = machine_argument(&machine, i);
        if (argument.known && argument.number && value_has_origin(&argument) &&
            argument.number == scene->process->fault.address) {
            argument.scalar = false;
            return argument;
        }
    }
    return (struct value){0};
}

static void find_cause(struct flow *flow, struct trail *trail, size_t innermost)
{
    struct scene *scene = flow->world.scene;
    bool decided = is_deliberate(scene) || scene->process->crash.trap;
    if (!decided) {
        trail->cause = faulting_value(scene, trail);
        struct value argument = faulting_argument(flow, trail);
        trail->cause = argument.known ? argument : trail->cause;
        bool counts = trail->cause.scalar || scene->process->fault.signal == SIGFPE;
        trail->tie = counts ? TIED_NUMBER : TIED_POINTER;
        /* Where it sees a pointer to be null, a compiler gives that path a constant address. */
        decided = trail->cause.known && trail->cause.number < MODEL_HEAP &&
                  !value_has_origin(&trail->cause);
        /* What was decided after the null had been passed down did not make it null. */
        innermost += trail->cause.passed;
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
