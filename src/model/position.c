/* An MPI polls in another function each time that it is seen, so a position ends at its entry. */
#include "model/position.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/frame_owner.h"
#include "model/known_object.h"
#include "model/mpi_call.h"

enum { OUTER_FRAMES = 3, INNER_FRAMES = 7, NAME_LIMIT = 60 };

static bool has_own_code(const struct frames *frames)
{
    vec_each (frame, frames)
        if (frame_owner(frames, frame) > OWNER_LIBRARY)
            return true;
    return false;
}

/* While one thread works, the process is not waiting, whatever another does. */
const struct thread_group *position_thread(const struct process *process)
{
    const struct thread_group *in_mpi = NULL;
    vec_each_reversed (group, &process->snapshot.threads)
        if (has_own_code(&group->backtrace) && mpi_call_entry(&group->backtrace))
            in_mpi = group;
    vec_each (group, &process->snapshot.threads)
        if (group->activity == ACTIVITY_RUNNING && group->motion == MOTION_MOVED &&
            has_own_code(&group->backtrace) && !mpi_call_entry(&group->backtrace))
            return group;
    return in_mpi || !process->snapshot.threads.count ? in_mpi : process->snapshot.threads.at;
}

void position_credit_parents(struct processes *processes)
{
    vec_each_reversed (child, processes) {
        const struct thread_group *working = position_thread(child);
        if (!working || working->motion != MOTION_MOVED)
            continue;
        for (struct process *parent = processes->at; parent < child; parent++)
            vec_each (group, &parent->snapshot.threads)
                if (parent->pid == child->parent_pid && group->motion &&
                    !mpi_call_entry(&group->backtrace) &&
                    (text_starts(group->system_call, "wait") ||
                     group->wait.holder.pid == child->pid))
                    group->motion = MOTION_MOVED;
    }
}

static enum rank_state state_of_ended(const struct process *process)
{
    if (outcome_failed(&process->outcome))
        return RANK_FAILED;
    if (process->mpi.init_ns)
        return process->mpi.finalize_ns ? RANK_FINISHED : RANK_LEFT_WITHOUT_FINALIZE;
    /* The auditor sees no MPI that is linked statically. */
    return process->audited && process_has_known(process, KNOWN_MPI) ? RANK_LEFT_BEFORE_INIT
                                                                     : RANK_FINISHED;
}

static enum rank_state state_of_thread(const struct thread_group *thread)
{
    if (thread && thread->activity == ACTIVITY_STOPPED)
        return RANK_STOPPED;
    if (!thread || !thread->backtrace.count)
        return RANK_UNSEEN;
    if (mpi_call_entry(&thread->backtrace))
        return RANK_IN_MPI;
    if (thread->wait.kind == WAIT_INPUT)
        return RANK_READS_INPUT;
    return thread->activity == ACTIVITY_RUNNING ? RANK_COMPUTING : RANK_BLOCKED;
}

static const char *frame_label(struct arena *arena, const struct frame *frame, bool to_the_line)
{
    const char *object = path_base(frame->object);
    if (!frame->function)
        return to_the_line ? arena_printf(arena, "%s+0x%" PRIx64, object, frame->offset) : object;
    const char *name = text_shorten(arena, frame->function, NAME_LIMIT);
    return to_the_line && frame->file
               ? arena_printf(arena, "%s at %s:%d", name, path_base(frame->file), frame->line)
               : name;
}

/* The user's own frames if there are any, else those of an installed package. */
static enum frame_owner best_owner(const struct frames *frames)
{
    vec_each (frame, frames)
        if (frame_owner(frames, frame) == OWNER_USER)
            return OWNER_USER;
    return OWNER_PACKAGE;
}

static bool is_from_system_header(const struct frame *frame)
{
    return frame->inlined && text_starts(frame->file, "/usr/include/");
}

/* A loop is at another line of its function each time that it is seen. */
static struct strings own_frames(struct arena *arena, const struct frames *frames, bool computes)
{
    struct strings inner_first = {0}, labels = {0};
    enum frame_owner owner = best_owner(frames);
    vec_each (frame, frames)
        if (frame_owner(frames, frame) == owner && !is_from_system_header(frame) &&
            (frame->function || !inner_first.count))
            vec_add(arena, &inner_first, frame_label(arena, frame, inner_first.count || !computes));
    for (size_t i = inner_first.count; i--;)
        if (i < INNER_FRAMES || i + OUTER_FRAMES >= inner_first.count)
            vec_add(arena, &labels, inner_first.at[i]);
        else if (i == INNER_FRAMES)
            vec_add(arena, &labels, "...");
    return labels;
}

static const char *blocking_call(const struct thread_group *thread)
{
    const struct frames *frames = &thread->backtrace;
    const char *name = thread->system_call;
    vec_each (frame, frames) {
        if (frame_owner(frames, frame) > OWNER_SUPPORT)
            return frame->calls ? frame->calls : name;
        name = frame->function ? frame->function : name;
    }
    return name;
}

/* A collective returns once it is queued. The wait for the other ranks is then a wait for the GPU.
 */
static bool waits_for_nccl_kernel(const struct process *process)
{
    bool is_queued = false, waits = false;
    vec_each (kernel, &process->cuda.kernels)
        is_queued |= text_starts(kernel->name, "nccl");
    vec_each (wait, &process->cuda.waits)
        waits |= wait->since_ns &&
                 (int64_t)((uint64_t)process->end_ns - wait->since_ns) > LOOKS_APART_S * NS_PER_S;
    return is_queued && waits;
}

/* In these two waits the stack is in no call of NCCL, or in another one at each look. */
static const char *awaited_nccl_call(const struct process *process)
{
    const struct nccl_communicator *communicator = nccl_awaited(&process->nccl);
    return communicator                     ? communicator->call
           : waits_for_nccl_kernel(process) ? process->nccl.last_operation
                                            : NULL;
}

struct position position_of(struct arena *arena, const struct process *process)
{
    enum ending ending = process->outcome.ending;
    if (ending == ENDING_EXIT || ending == ENDING_SIGNAL)
        return (struct position){.state = state_of_ended(process)};
    const struct thread_group *thread = position_thread(process);
    struct position position = {.state = state_of_thread(thread)};
    if (position.state == RANK_UNSEEN)
        return position;
    if (position.state == RANK_IN_MPI && process->python.exception.type)
        return (struct position){RANK_RAISED, .motion = MOTION_STILL};
    if (position.state != RANK_STOPPED && awaited_nccl_call(process))
        return (struct position){RANK_IN_MPI, own_frames(arena, &thread->backtrace, false),
                                 awaited_nccl_call(process), MOTION_STILL};
    position.motion = thread->motion;
    position.frames = own_frames(arena, &thread->backtrace, position.state == RANK_COMPUTING);
    if (mpi_call_entry(&thread->backtrace))
        position.call = mpi_call_name(arena, &thread->backtrace);
    else if (position.state == RANK_BLOCKED)
        position.call = blocking_call(thread);
    return position;
}

bool position_is_live(const struct position *position)
{
    return position->state >= RANK_IN_MPI && position->state <= RANK_READS_INPUT;
}

const char *position_state_words(struct arena *arena, const struct position *position)
{
    static const char *const words[] = {[RANK_UNSEEN] = "could not be looked at",
                                        [RANK_IN_MPI] = "waiting",
                                        [RANK_COMPUTING] = "computing",
                                        [RANK_BLOCKED] = "blocked",
                                        [RANK_STOPPED] = "stopped by a signal",
                                        [RANK_RAISED] = "ended its script by an exception",
                                        [RANK_READS_INPUT] = "waiting for standard input",
                                        [RANK_LEFT_BEFORE_INIT] = "left before MPI_Init",
                                        [RANK_LEFT_WITHOUT_FINALIZE] = "left without MPI_Finalize",
                                        [RANK_FINISHED] = "finished",
                                        [RANK_FAILED] = "failed"};
    const char *state = words[(size_t)position->state < COUNT_OF(words) ? position->state : 0];
    return position->call ? arena_printf(arena, "%s in %s", state, position->call) : state;
}
