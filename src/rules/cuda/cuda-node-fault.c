/* The node's CUDA stack is at fault, whatever the program. */
#include "base/text.h"
#include "model/cuda_setting.h"
#include "rules/cuda/advice.h"
#include "rules/cuda/health/checks.h"
#include "rules/cuda/node/absence.h"

static const struct {
    int error;
    const char *meaning, *fix;
} meanings[] = {
    {CUDA_SYSTEM_NOT_READY, "the fabric manager is not running, or the GPUs have not joined it",
     "start it, in the driver's own version: systemctl start nvidia-fabricmanager"},
    {CUDA_ECC_UNCORRECTABLE, "the GPU's memory has an uncorrectable ECC error",
     "drain the node, and see nvidia-smi -q -d ECC and the Xid lines in dmesg"},
    {CUDA_NVLINK_UNCORRECTABLE, "an NVLink has an uncorrectable error",
     "drain the node, and see nvidia-smi nvlink -e and the Xid lines in dmesg"},
    {CUDA_JIT_COMPILER_NOT_FOUND, "the driver lacks its libnvidia-ptxjitcompiler.so.1",
     "install or mount that library, in the driver's own version"},
    {CUDA_NOT_LICENSED, "the virtual GPU has no licence", "check nvidia-gridd and its server"},
    {CUDA_OUT_OF_MEMORY, "there is no memory to start CUDA in; another process may hold the GPU's",
     "see in nvidia-smi what is using it"},
};

static const char *advise(struct context *it, const char *meaning, const char *fix)
{
    add_fix(it, "have the administrator %s", fix);
    return meaning;
}

static const char *blame_mode(struct context *it)
{
    const struct probe_device *device = cuda_device(it->process, it->cuda->probe);
    const char *mode = device ? device->compute_mode : NULL;
    if (text_equal(mode, "prohibited"))
        return advise(it, "the GPU's compute mode is prohibited",
                      "allow its use: nvidia-smi -c DEFAULT");
    add_fix(it, "give each process a GPU of its own, or wait for the one that nvidia-smi shows");
    return advise(it,
                  text_starts(mode, "exclusive")
                      ? "the GPU is in exclusive mode, and another process holds it"
                      : "the GPU is busy or unavailable, as in exclusive mode",
                  "let processes share it: nvidia-smi -c DEFAULT, or MPS");
}

static const char *blame_files(struct context *it)
{
    const struct gpu_node *node = it->cuda->node;
    const struct device_file *device = cuda_blocking_device(node);
    if (!node->gpus && !node->module_version)
        return NULL;
    if (node->modules_listed && !node->module_version)
        return advise(it, "the nvidia kernel module is not loaded",
                      "load it (modprobe nvidia), or rebuild it for the running kernel");
    if (node->modules_listed && !node->uvm_loaded)
        return advise(it, "the nvidia-uvm kernel module is not loaded",
                      "load it and make its device file: nvidia-modprobe -u -c=0");
    if (device && device->state == DEVICE_ABSENT)
        return advise(
            it, arena_printf(it->arena, "%s does not exist", device->path),
            "make the device files (nvidia-modprobe -u -c=0), and pass them to containers");
    return device ? advise(it, arena_printf(it->arena, "this user may not open %s", device->path),
                           "check that file's mode and group, and the job's device cgroup")
                  : NULL;
}

static const char *blame_mig_file(struct context *it)
{
    const struct device_file *device = cuda_barring_device(it->cuda);
    if (device->state == DEVICE_ABSENT)
        return advise(it, arena_printf(it->arena, "its MIG instances lack %s", device->path),
                      "make the files in /dev/nvidia-caps: nvidia-smi -L does so, as root");
    return advise(
        it, arena_printf(it->arena, "this user may open no MIG instance, such as %s", device->path),
        "check the modes in /dev/nvidia-caps, and the job's device cgroup");
}

static const char *blame_absence(struct context *it)
{
    const struct gpu_node *node = it->cuda->node;
    switch (cuda_absence(it->cuda)) {
    case ABSENCE_LOST_GPU:
        return advise(it,
                      arena_printf(it->arena,
                                   "only %d of its %d GPUs have a device file, and the "
                                   "job's is not among them",
                                   cuda_usable_gpus(node), node->gpus),
                      "compare nvidia-smi -L with lspci, and see the NVRM lines in dmesg");
    case ABSENCE_MIG_FILE:
        return blame_mig_file(it);
    case ABSENCE_IN_DRIVER:
        cuda_advise_silent_driver(it);
        return "the driver offers none of its GPUs";
    default:
        return blame_files(it);
    }
}

static void describe_grant(struct context *it)
{
    const struct gpu_node *node = it->cuda->node;
    if (node->in_job && node->grant)
        add_evidence(it, "This %s job was given a GPU, to judge by %s.", brief(it, node->scheduler),
                     brief(it, node->grant));
}

/* Adds the fix, and returns the fault in words; NULL if the evidence does not name one. */
static const char *blame(struct context *it)
{
    int error = it->cuda->call.result;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i].error == error)
            return advise(it, meanings[i].meaning, meanings[i].fix);
    if (error == CUDA_DEVICE_UNAVAILABLE || error == CUDA_INVALID_DEVICE)
        return blame_mode(it);
    if (error >= CUDA_MPS_FIRST && error <= CUDA_MPS_LAST)
        return advise(it, "the MPS server has refused or ended this client",
                      "check nvidia-cuda-mps-control and CUDA_MPS_PIPE_DIRECTORY");
    if (error == CUDA_NO_DEVICE)
        return blame_absence(it);
    return error ? blame_files(it) : NULL;
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_NODE))
        return false;
    if (health_describe_failure(it)) {
        cuda_describe_actor(it, ACTOR_ADMINISTRATOR);
        return true;
    }
    const char *fault = blame(it);
    bool probe_failed = it->cuda->probe->status == PROBE_FAILED;
    if (!fault)
        fault = probe_failed ? it->cuda->probe->reason : "the driver cannot be initialised";
    set_summary(it, "CUDA does not work on this node: %s", brief(it, fault));
    cuda_describe_call(it);
    if (it->cuda->call.result == CUDA_NO_DEVICE)
        describe_grant(it);
    add_to_key(it, it->cuda->call.name ? decimal(it, it->cuda->call.result)
                                       : it->cuda->probe->fault.step);
    if (it->cuda->wait && !it->cuda->call.name)
        add_evidence(it, "The program %s inside %s.",
                     outcome_words(it->arena, &it->process->outcome), it->cuda->wait->call);
    cuda_describe_driver(it);
    if (probe_failed && !it->cuda->call_is_probes)
        add_evidence(it, "The probe, which needs nothing but the driver, failed: %s.",
                     brief(it, it->cuda->probe->reason));
    cuda_describe_actor(it, ACTOR_ADMINISTRATOR);
    add_fix(it, "use another node, and send this one's administrator the output of cudiag %s -v",
            it->cuda->probe->full ? "--probe=full" : "--probe");
    return true;
}

const struct rule rule_cuda_node_fault = {
    .id = "cuda-node-fault",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_ADMINISTRATOR,
    .facts = "bus_id call check error library ordinal",
    .summary = "the node's driver or GPU does not work",
    .explanation =
        "Something that every CUDA program needs is missing or broken: the nvidia-uvm module, the "
        "device files or the right to open them, an instance on a GPU in MIG mode, the fabric "
        "manager on a node with NVSwitch, or a "
        "GPU that takes another process. Or the probe, which needs nothing but the driver, got an "
        "error, crashed, hung or computed a wrong result; or a GPU failed a check of "
        "--probe=full.\n"
        "nvidia-smi can look healthy all the while, as it neither uses nvidia-uvm nor runs a "
        "kernel. Nothing in the program or its environment will help.",
};
