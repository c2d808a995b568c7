/* What a pair should give depends on the node's topology. But like GPUs that have as many peers on
 * NVLink have a nearest one that is as near, so those rates can be compared. */
#include "base/text.h"
#include "gpu/health/checks.h"
#include "gpu/node.h"
#include "model/gpu_rate.h"

enum { AMPERE = 80, PEERS_IN_MESH = 3 };

static int nvlink_peers(const struct probe_device *device)
{
    int count = 0;
    vec_each (peer, &device->peers)
        count += text_equal(peer->route, "nvlink");
    return count;
}

/* Before Ampere, a GPU has up to four neighbours, as in a DGX-1, over one link or two. Only among
 * three of them is there sure to be one with two. */
static bool shows_nearest_peer(const struct probe_device *device)
{
    return nvlink_peers(device) >= (probe_capability(device) < AMPERE ? PEERS_IN_MESH : 1);
}

/* Two GPUs alone measure the same links. */
static bool has_rivals(const struct gpu_exam *exam)
{
    int count = 0;
    vec_each (other, &exam->probe->devices)
        count += text_equal(other->name, exam->device->name) &&
                 nvlink_peers(other) == nvlink_peers(exam->device);
    return count > 2;
}

/* A bridge of two cards may be left off the others. With bridges of four, this GPU's partners may
 * be those that took no part, or that are hidden from the job. */
static bool is_cut_off(const struct gpu_exam *exam)
{
    bool others_are_joined = false;
    if (exam->device->fault.cause || nvlink_peers(exam->device))
        return false;
    vec_each (other, &exam->probe->devices) {
        if (!text_equal(other->name, exam->device->name))
            continue;
        if (other->fault.cause || !other->peers.count)
            return false;
        others_are_joined |= nvlink_peers(other) > 1 && shows_nearest_peer(other);
    }
    return others_are_joined && (size_t)node_count_gpus() <= exam->probe->devices.count;
}

static const struct gpu_peer *fastest_peer(const struct probe_device *device)
{
    const struct gpu_peer *best = NULL;
    vec_each (peer, &device->peers)
        if (peer->bytes_per_second > (best ? best->bytes_per_second : 0))
            best = peer;
    return best;
}

void check_peer_bandwidth(const struct gpu_exam *exam)
{
    const char *name = CHECK_PEER_BANDWIDTH;
    const struct gpu_peer *best = fastest_peer(exam->device);
    if (!best)
        return exam_skip(exam, name, "no other GPU could take part");
    const char *words = arena_printf(exam->arena, "%s at best, to GPU %d (%s)",
                                     gpu_rate_words(exam->arena, name, best->bytes_per_second),
                                     best->ordinal, best->route);
    bool is_comparable = shows_nearest_peer(exam->device);
    struct gpu_check *check = is_cut_off(exam)
                                  ? exam_add(exam, name, CHECK_WARNING,
                                             "%s; NVLink joins like GPUs, but not this one", words)
                              : is_comparable && has_rivals(exam)
                                  ? exam_add(exam, name, CHECK_OK, "%s", words)
                                  : exam_add(exam, name, CHECK_NOT_DONE,
                                             "%s; what it should be depends on the node", words);
    if (!is_comparable)
        return;
    check->value = best->bytes_per_second;
    check->setting = arena_printf(exam->arena, "NVLink to %d", nvlink_peers(exam->device));
}
