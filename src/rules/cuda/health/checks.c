/* The first GPU and check give the summary; the others follow as evidence. All are in the key,
 * since a merged report shows one node's finding for all that share it. */
#include "rules/cuda/health/checks.h"

#include "base/text.h"

enum { LINE_LIMIT = 12 };

#define FOR_BAD_HARDWARE                                                                           \
    "see the Xid lines in dmesg, and have the GPU replaced if it fails again after a reset"
#define FOR_SLOW_GPU                                                                               \
    "see nvidia-smi -q -d CLOCK,PERFORMANCE,POWER for a limit that was set or reached"
#define FOR_HOST_PATH                                                                              \
    "see in lspci -vv the links up to the CPU, and in nvidia-smi topo -m which CPUs are near"

static const struct {
    const char *check, *fix;
} fixes[] = {
    {CHECK_REACHABLE, FOR_BAD_HARDWARE},
    {CHECK_LOAD, FOR_BAD_HARDWARE},
    {CHECK_LOAD_RATE, FOR_SLOW_GPU},
    {CHECK_THROTTLING, "check the GPU's cooling and the node's power supplies"},
    {CHECK_MEMORY, FOR_BAD_HARDWARE},
    {CHECK_MEMORY_BANDWIDTH, FOR_SLOW_GPU},
    {CHECK_ECC, FOR_BAD_HARDWARE},
    {CHECK_REMAPPED_ROWS,
     "reset the GPU if a repair is pending, and have it replaced if one has failed"},
    {CHECK_HOST_COPIES,
     "see dmesg for errors of PCIe and of the host's memory, and reseat the GPU"},
    {CHECK_HOST_TO_DEVICE, FOR_HOST_PATH},
    {CHECK_DEVICE_TO_HOST, FOR_HOST_PATH},
    {CHECK_PCIE_LINK, "reseat the GPU and its riser, unless the slot is meant to give no more"},
    {CHECK_PEER_COPIES,
     "check the IOMMU and PCIe ACS, which can divert such copies, and nvidia-smi nvlink -e"},
    {CHECK_PEER_BANDWIDTH, "see in nvidia-smi nvlink -s whether some of its links are down"},
};

const char *health_gpu_words(struct context *it, int ordinal, const char *bus_id)
{
    return bus_id ? arena_printf(it->arena, "GPU %d (%s)", ordinal, brief(it, bus_id))
                  : arena_printf(it->arena, "GPU %d", ordinal);
}

void health_identify(struct context *it, int ordinal, const char *bus_id, const char *check)
{
    add_fact(it, "ordinal", decimal(it, ordinal));
    add_fact(it, "bus_id", bus_id);
    add_fact(it, "check", check);
    add_to_key(it, health_gpu_words(it, ordinal, bus_id));
    add_to_key(it, check);
}

void health_advise(struct context *it, const char *check)
{
    for (size_t i = 0; i < COUNT_OF(fixes); i++) {
        const char *fix = arena_printf(it->arena, "have the administrator %s", fixes[i].fix);
        if (text_equal(fixes[i].check, check) && !strings_contain(&it->finding.fix, fix))
            add_fix(it, "%s", fix);
    }
}

static void describe(struct context *it, const struct probe_device *device,
                     const struct gpu_check *check, int earlier)
{
    const char *gpu = health_gpu_words(it, device->ordinal, device->bus_id);
    if (!earlier)
        set_summary(it,
                    check->status == CHECK_FAILED ? "%s fails the %s check"
                                                  : "%s falls short in the %s check",
                    gpu, check->name);
    health_identify(it, device->ordinal, device->bus_id, check->name);
    add_evidence(it, "%s, %s: %s.", gpu, check->name, check->summary);
    health_advise(it, check->name);
}

bool health_describe_checks(struct context *it, enum check_status status)
{
    int count = 0;
    vec_each (device, &it->evidence->probe.devices)
        vec_each (check, &device->checks)
            if (check->status == status && count++ < LINE_LIMIT)
                describe(it, device, check, count - 1);
    if (count > LINE_LIMIT)
        add_evidence(it, "So do %d more checks.", count - LINE_LIMIT);
    return count > 0;
}

bool health_describe_failure(struct context *it)
{
    const struct probe *probe = &it->evidence->probe;
    bool is_check = probe->fault.cause == PROBE_FAILED_CHECK;
    if (!probe->full)
        return false;
    bool has_checks = is_check && health_describe_checks(it, CHECK_FAILED);
    vec_each (device, &probe->devices)
        if (device->status == PROBE_FAILED &&
            !(is_check && device->fault.cause == PROBE_FAILED_CHECK)) {
            health_identify(it, device->ordinal, device->bus_id, NULL);
            add_evidence(it, "%s: %s.", health_gpu_words(it, device->ordinal, device->bus_id),
                         device->reason);
        }
    return has_checks;
}
