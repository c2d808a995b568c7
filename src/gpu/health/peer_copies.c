/* Copies between GPUs. A wrong copy has two ends, and is charged to the one that more of the wrong
 * copies have in common; to both if neither has more. */
#include "base/ranges.h"
#include "gpu/health/checks.h"

static int wrong_copies_of(const struct probe *probe, int ordinal)
{
    int count = 0;
    vec_each (device, &probe->devices)
        vec_each (peer, &device->peers)
            count += peer->wrong_words && (device->ordinal == ordinal || peer->ordinal == ordinal);
    return count;
}

struct blame {
    struct numbers charged, excused; /* the other ends */
    double wrong_words;
};

static struct blame blame_of(const struct gpu_exam *exam)
{
    struct blame blame = {0};
    int own = exam->device->ordinal, own_count = wrong_copies_of(exam->probe, own);
    vec_each (device, &exam->probe->devices)
        vec_each (peer, &device->peers) {
            int other = device->ordinal == own ? peer->ordinal : device->ordinal;
            if (!peer->wrong_words || (device->ordinal != own && peer->ordinal != own))
                continue;
            bool is_charged = own_count >= wrong_copies_of(exam->probe, other);
            vec_add(exam->arena, is_charged ? &blame.charged : &blame.excused, other);
            blame.wrong_words += is_charged ? (double)peer->wrong_words : 0;
        }
    return blame;
}

void check_peer_copies(const struct gpu_exam *exam)
{
    struct blame blame = blame_of(exam);
    struct numbers ends = blame.charged;
    vec_each (peer, &exam->device->peers)
        if (!blame.charged.count && !numbers_contain(&blame.excused, peer->ordinal))
            vec_add(exam->arena, &ends, peer->ordinal);
    if (!ends.count)
        return exam_skip(exam, CHECK_PEER_COPIES, "no other GPU could take part");
    exam_add_count(
        exam, CHECK_PEER_COPIES, blame.wrong_words,
        arena_printf(exam->arena, "copies with GPU %s", ranges_of_numbers(exam->arena, &ends)));
}
