/* Copies between GPUs. A wrong copy has two ends, and is charged to the one that more of the wrong
 * copies have in common; to both if neither has more. */
#include <math.h>

#include "base/ranges.h"
#include "base/text.h"
#include "gpu/health/checks.h"
#include "model/gpu_rate.h"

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

static bool is_among(const struct numbers *numbers, int number)
{
    vec_each (other, numbers)
        if (*other == number)
            return true;
    return false;
}

static void check_contents(const struct gpu_exam *exam)
{
    struct blame blame = blame_of(exam);
    struct numbers ends = blame.charged;
    vec_each (peer, &exam->device->peers)
        if (!blame.charged.count && !is_among(&blame.excused, peer->ordinal))
            vec_add(exam->arena, &ends, peer->ordinal);
    if (!ends.count)
        return exam_skip(exam, CHECK_PEER_COPIES, "no other GPU could take part");
    exam_add_count(
        exam, CHECK_PEER_COPIES, blame.wrong_words,
        arena_printf(exam->arena, "copies with GPU %s", ranges_of_numbers(exam->arena, &ends)));
}

static int count_on_nvlink(const struct probe *probe)
{
    int count = 0;
    vec_each (device, &probe->devices) {
        bool has_link = false;
        vec_each (peer, &device->peers)
            has_link |= text_equal(peer->route, "nvlink");
        count += has_link;
    }
    return count;
}

/* What a pair should give depends on the node's topology. But GPUs that have NVLink have a nearest
 * peer that is as near as that of the others, so those rates can be compared. */
static void check_bandwidth(const struct gpu_exam *exam)
{
    const struct gpu_peer *best = NULL;
    vec_each (peer, &exam->device->peers)
        if (!best || peer->bytes_per_second > best->bytes_per_second)
            best = peer;
    if (!best || !(best->bytes_per_second > 0))
        return exam_skip(exam, CHECK_PEER_BANDWIDTH, "no other GPU could take part");
    bool is_nvlink = text_equal(best->route, "nvlink"),
         has_rival = is_nvlink && count_on_nvlink(exam->probe) > 2;
    struct gpu_check *check = exam_add(
        exam, CHECK_PEER_BANDWIDTH, has_rival ? CHECK_OK : CHECK_NOT_DONE,
        "%s at best, to GPU %d (%s)%s",
        gpu_rate_words(exam->arena, CHECK_PEER_BANDWIDTH, best->bytes_per_second), best->ordinal,
        best->route, has_rival ? "" : "; what it should be depends on the node");
    check->value = is_nvlink ? best->bytes_per_second : NAN;
}

void check_peers(const struct gpu_exam *exam)
{
    if (exam->probe->devices.count < 2)
        return;
    check_contents(exam);
    check_bandwidth(exam);
}
