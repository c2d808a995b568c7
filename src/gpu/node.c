/* Reads /proc, /sys and /dev, and the marks that containers and batch systems leave. */
#include "gpu/node.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"

enum { SMALL_FILE = 4096, MODULE_LIST = 1 << 20 };

struct reader {
    struct arena *arena;
    const struct root *root;
    const struct strings *environment;
};

static bool exists(const struct reader *reader, const char *path)
{
    return root_access(reader->root, path, F_OK) == 0;
}

static const char *text_of(const struct reader *reader, const char *path, size_t limit)
{
    return root_read(reader->arena, reader->root, path, limit, NULL);
}

static void count_hardware(const struct reader *reader, struct gpu_node *node)
{
    struct strings folders = root_glob(reader->arena, reader->root, "/sys/bus/pci/devices/*");
    vec_each (folder, &folders) {
        if (!text_starts(text_of(reader, path_from(reader->arena, *folder, "vendor"), SMALL_FILE),
                         "0x10de"))
            continue;
        const char *class = text_of(reader, path_from(reader->arena, *folder, "class"), SMALL_FILE);
        node->gpus += text_starts(class, "0x03");
        node->switches += text_starts(class, "0x0680");
    }
}

/* The first word of digits and dots. The words before it differ between the two kinds of module. */
static const char *version_in(struct arena *arena, const char *text)
{
    struct strings words = text_split(arena, text, " \n");
    vec_each (word, &words)
        if (strchr(*word, '.') && !(*word)[strspn(*word, "0123456789.")])
            return *word;
    return NULL;
}

static bool lists_module(const char *list, const char *line_start)
{
    return list && (text_starts(list, line_start + 1) || strstr(list, line_start));
}

static void read_modules(const struct reader *reader, struct gpu_node *node)
{
    const char *text = text_of(reader, "/proc/driver/nvidia/version", SMALL_FILE);
    text = text ? text : text_of(reader, "/sys/module/nvidia/version", SMALL_FILE);
    node->module_version = text ? version_in(reader->arena, text) : NULL;
    /* A sandbox may show no modules at all. */
    const char *list = text_of(reader, "/proc/modules", MODULE_LIST);
    node->modules_listed = list && *list;
    node->uvm_loaded = lists_module(list, "\nnvidia_uvm ");
    node->nouveau_loaded = lists_module(list, "\nnouveau ");
}

/* access asks the device cgroup too. */
static void add_device(const struct reader *reader, struct gpu_node *node, const char *path)
{
    enum device_state state = DEVICE_USABLE;
    if (root_access(reader->root, path, R_OK | W_OK))
        state = errno == ENOENT ? DEVICE_ABSENT : errno == EROFS ? state : DEVICE_FORBIDDEN;
    vec_add(reader->arena, &node->devices, {path, state});
}

static void read_devices(const struct reader *reader, struct gpu_node *node)
{
    /* WSL reaches the GPU through this one file. */
    if (exists(reader, "/dev/dxg"))
        return add_device(reader, node, "/dev/dxg");
    struct strings gpus = root_glob(reader->arena, reader->root, "/dev/nvidia[0-9]*");
    add_device(reader, node, "/dev/nvidiactl");
    add_device(reader, node, "/dev/nvidia-uvm");
    if (!gpus.count)
        add_device(reader, node, "/dev/nvidia0");
    vec_each (path, &gpus)
        add_device(reader, node, *path);
}

static bool is_set(const struct reader *reader, const char *name)
{
    const char *value = name ? strings_value(reader->environment, name) : NULL;
    return value && *value;
}

static const char *container_kind(const struct reader *reader)
{
    static const struct {
        const char *kind, *variable, *file;
    } marks[] = {{"Apptainer", "APPTAINER_CONTAINER", NULL},
                 {"Singularity", "SINGULARITY_CONTAINER", "/.singularity.d"},
                 {"Enroot", "ENROOT_PID", NULL},
                 {"Kubernetes", "KUBERNETES_SERVICE_HOST", NULL},
                 {"Podman", NULL, "/run/.containerenv"},
                 {"Docker", NULL, "/.dockerenv"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (is_set(reader, marks[i].variable) || (marks[i].file && exists(reader, marks[i].file)))
            return marks[i].kind;
    return NULL;
}

static bool is_on_path(const struct reader *reader, const char *command)
{
    struct strings folders =
        text_split(reader->arena, strings_value(reader->environment, "PATH"), ":");
    vec_each (folder, &folders)
        if (**folder == '/' && exists(reader, path_from(reader->arena, *folder, command)))
            return true;
    return false;
}

static void read_scheduler(const struct reader *reader, struct gpu_node *node)
{
    static const struct {
        const char *name, *job, *command;
    } systems[] = {{"Slurm", "SLURM_JOB_ID", "sbatch"},
                   {"PBS", "PBS_JOBID", "pbsnodes"},
                   {"LSF", "LSB_JOBID", "bsub"},
                   {"Flux", "FLUX_JOB_ID", "flux"}};
    static const char *const grants[] = {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                                         "PBS_GPUFILE", "CUDA_VISIBLE_DEVICES_ORIG"};
    for (size_t i = 0; i < COUNT_OF(systems) && !node->in_job; i++) {
        node->in_job = is_set(reader, systems[i].job);
        if (node->in_job || (!node->scheduler && is_on_path(reader, systems[i].command)))
            node->scheduler = systems[i].name;
    }
    for (size_t i = 0; i < COUNT_OF(grants); i++)
        node->job_has_gpus |= is_set(reader, grants[i]);
}

void node_read(struct arena *arena, const struct root *root, const struct strings *environment,
               struct gpu_node *node)
{
    const struct reader reader = {arena, root, environment};
    struct rlimit limit;
    node->examined = true;
    node->address_limit = getrlimit(RLIMIT_AS, &limit) ? -1 : (int64_t)limit.rlim_cur;
    count_hardware(&reader, node);
    read_modules(&reader, node);
    read_devices(&reader, node);
    node->container = container_kind(&reader);
    read_scheduler(&reader, node);
}
