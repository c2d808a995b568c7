/* The ranks that wait in MPI are never to blame while another is elsewhere. Among equals, the
 * smallest group is the odd one. */
#include "rules/job/hang_pattern.h"

#include "base/text.h"
#include "model/mpi_call.h"

struct census {
    size_t live, waiting, joining, working, unseen;
    bool calls_return;  /* a rank has come out of a call that waits */
    bool all_are_still; /* among those in MPI */
    const struct branch *outside, *largest_waiting, *odd_waiting;
};

/* How likely a rank outside MPI is to be what the others wait for. */
static int suspicion(const struct position *position)
{
    bool moved = position->motion == MOTION_MOVED;
    switch (position->state) {
    case RANK_FAILED:
    case RANK_RAISED:
        return 9;
    case RANK_LEFT_BEFORE_INIT:
    case RANK_LEFT_WITHOUT_FINALIZE:
        return 8;
    case RANK_READS_INPUT:
        return moved ? 3 : 7;
    case RANK_STOPPED:
        return 6;
    case RANK_BLOCKED:
        return moved ? 3 : 5;
    case RANK_COMPUTING:
        return moved ? 2 : 4;
    default:
        return position->state == RANK_FINISHED;
    }
}

/* Those in MPI_Init keep all others waiting. */
static int waiting_suspicion(const struct position *position)
{
    return text_starts(position->call, "MPI_Init");
}

static bool is_finalizing(const struct branch *branch)
{
    return text_equal(branch->position.call, "MPI_Finalize");
}

static const struct branch *odder(const struct branch *a, const struct branch *b,
                                  int (*weigh)(const struct position *position))
{
    if (!a || weigh(&a->position) != weigh(&b->position))
        return a && weigh(&a->position) > weigh(&b->position) ? a : b;
    if (a->ranks.count != b->ranks.count)
        return a->ranks.count < b->ranks.count ? a : b;
    /* That is where ranks stand which have done their part. */
    if (is_finalizing(a) != is_finalizing(b))
        return is_finalizing(b) ? a : b;
    return a->first_rank < b->first_rank ? a : b;
}

static const struct branch *larger(const struct branch *a, const struct branch *b)
{
    if (a && a->ranks.count == b->ranks.count)
        return a->first_rank < b->first_rank ? a : b;
    return a && a->ranks.count > b->ranks.count ? a : b;
}

static struct census census_of(const struct rank_tree *tree)
{
    struct census census = {.all_are_still = true};
    vec_each (each, &tree->branches) {
        const struct branch *branch = *each;
        const struct position *position = &branch->position;
        bool moved = position->motion == MOTION_MOVED;
        census.live += position_is_live(position) ? branch->ranks.count : 0;
        if (position->state == RANK_IN_MPI) {
            census.waiting += branch->ranks.count;
            census.joining += nccl_call_joins(position->call) ? branch->ranks.count : 0;
            census.calls_return |= moved && !mpi_call_polls(position->call);
            census.all_are_still &= position->motion == MOTION_STILL;
            census.largest_waiting = larger(census.largest_waiting, branch);
            census.odd_waiting = odder(census.odd_waiting, branch, waiting_suspicion);
        } else if (suspicion(position)) {
            census.working += moved ? branch->ranks.count : 0;
            census.outside = odder(census.outside, branch, suspicion);
        } else {
            census.unseen += branch->ranks.count;
        }
    }
    return census;
}

static const struct branch *largest_but(const struct rank_tree *tree, const struct branch *odd,
                                        bool in_mpi)
{
    const struct branch *largest = NULL;
    vec_each (branch, &tree->branches)
        if (*branch != odd && (in_mpi ? (*branch)->position.state == RANK_IN_MPI
                                      : position_is_live(&(*branch)->position)))
            largest = larger(largest, *branch);
    return largest;
}

static enum hang_pattern pattern_of_waiters(const struct rank_tree *tree,
                                            const struct census *census)
{
    const struct branch *odd = census->odd_waiting;
    if (tree->absent.count && tree->is_complete && !census->unseen)
        return PATTERN_ABSENT;
    if (tree->absent.count || census->unseen || !census->all_are_still)
        return PATTERN_WAITING;
    bool is_everyone = odd->ranks.count == census->waiting || census->joining == census->waiting;
    return is_everyone && !mpi_call_is_point_to_point(odd->position.call) ? PATTERN_COLLECTIVE
                                                                          : PATTERN_DEADLOCK;
}

static enum hang_pattern pattern_of(const struct rank_tree *tree, const struct census *census)
{
    const struct position *outside = census->outside ? &census->outside->position : NULL;
    bool is_busy = outside && outside->motion == MOTION_MOVED,
         is_stuck = outside && position_is_live(outside) && !is_busy;
    if (!census->live || tree->size < 2 || tree->has_repeats)
        return PATTERN_NONE;
    if (outside && outside->state == RANK_READS_INPUT && !is_busy && !census->calls_return)
        return PATTERN_INPUT;
    if (!census->waiting)
        return is_stuck || census->working < census->live ? PATTERN_APART : PATTERN_SLOW;
    if (census->calls_return || (is_busy && census->working > census->waiting))
        return PATTERN_SLOW;
    if (!outside)
        return pattern_of_waiters(tree, census);
    return position_is_live(outside) && outside->state != RANK_RAISED ? PATTERN_HELD_UP
                                                                      : PATTERN_LEFT;
}

struct job_hang hang_pattern_of(const struct rank_tree *tree)
{
    struct census census = census_of(tree);
    struct job_hang hang = {pattern_of(tree, &census), tree,
                            .odd = census.outside ? census.outside : census.odd_waiting};
    bool has_failed = hang.odd && hang.odd->position.state == RANK_FAILED;
    if (hang.pattern == PATTERN_ABSENT)
        hang.odd = NULL;
    else if (hang.pattern == PATTERN_SLOW && !has_failed)
        hang.odd = largest_but(tree, NULL, false);
    hang.waiting = largest_but(tree, hang.odd, true);
    hang.shown = hang.odd && (has_failed || position_is_live(&hang.odd->position)) ? hang.odd
                 : hang.waiting                                                    ? hang.waiting
                                : largest_but(tree, NULL, false);
    return hang;
}

bool hang_pattern_is_stuck(const struct job_hang *hang)
{
    switch (hang->pattern) {
    case PATTERN_NONE:
    case PATTERN_SLOW:
    case PATTERN_APART:
    case PATTERN_WAITING: /* the ranks that were not seen may be at work */
        return false;
    case PATTERN_HELD_UP:
        return hang->odd->position.motion != MOTION_MOVED;
    default:
        return true;
    }
}

struct job_hang hang_pattern_likelier(struct job_hang earlier, struct job_hang later)
{
    return !earlier.pattern || (hang_pattern_is_stuck(&later) && !hang_pattern_is_stuck(&earlier))
               ? later
               : earlier;
}
