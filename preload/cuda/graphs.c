/* Which kernels each graph holds. They get there by capture or as nodes, and the list then follows
 * the graph into its clones and its executable forms. Threads that race can only lose a name. */
#include "driver.h"

enum { GRAPHS = 1 << 12, NAMES = 1 << 12, PROBES = 8 };
enum { NODE_KERNEL = 0, NODE_GRAPH = 4, NODE_CONDITIONAL = 13, LOWEST_ADDRESS = 1 << 16 };

/* CUDA_KERNEL_NODE_PARAMS. Its first version lacks `kernel`, but then has a function. */
struct kernel_node {
    uintptr_t function;
    unsigned shape[7];
    uintptr_t parameters, extra, kernel;
};

/* The start of CUgraphNodeParams. */
struct any_node {
    int type, reserved[3];
    union {
        struct kernel_node kernel;
        uintptr_t graph;
    };
};

static struct tables {
    struct graph {
        uintptr_t handle;
        uint64_t age;
        struct cuda_state_graph kernels;
    } graphs[GRAPHS];
    struct shared_name {
        uint64_t id;
        uint32_t offset;
    } names[NAMES];
    uint64_t graphs_made;
    uint32_t name_bytes;
} * tables;

/* Returns its offset among the names in the log plus one, or 0. */
static uint32_t copy_to_log(struct cuda_state *state, uint64_t name_id)
{
    struct cuda_state_graph_names *names = log_block_once(&state->graph_names, sizeof *names);
    const char *name = handles_name(name_id);
    size_t size = text_length(name) + 1;
    if (!names || !*name || tables->name_bytes > sizeof names->text)
        return 0;
    uint32_t offset = __sync_fetch_and_add(&tables->name_bytes, size);
    if (offset + size > sizeof names->text)
        return 0;
    memcpy(names->text + offset, name, size);
    return offset + 1;
}

/* A name is copied once, so that launching a graph copies none. */
static uint32_t share_name(struct cuda_state *state, uint64_t name_id)
{
    for (size_t tried = 0; name_id && tried < PROBES; tried++) {
        struct shared_name *name = &tables->names[(hash_of(name_id) + tried) % NAMES];
        if (!name->id && __sync_bool_compare_and_swap(&name->id, 0, name_id))
            name->offset = copy_to_log(state, name_id);
        if (name->id == name_id)
            return name->offset;
    }
    return 0;
}

static void add_name(struct cuda_state_graph *kernels, uint32_t name)
{
    for (size_t i = 0; name && i < CUDA_STATE_GRAPH_KERNELS; i++)
        if (!kernels->names[i] || kernels->names[i] == name) {
            kernels->names[i] = name;
            return;
        }
    kernels->incomplete = true;
}

RARELY_CALLED void graphs_add_kernel(struct cuda_state *state, struct cuda_state_graph *kernels,
                                     uint64_t name_id)
{
    add_name(kernels, map_once(&tables, sizeof *tables) ? share_name(state, name_id) : 0);
}

/* The graph's own place; else a free one; else that of the oldest. */
static struct graph *place_of(uintptr_t handle)
{
    struct graph *oldest = NULL;
    for (size_t tried = 0; tried < PROBES; tried++) {
        struct graph *graph = &tables->graphs[(hash_of(handle) + tried) % GRAPHS];
        if (graph->handle == handle)
            return graph;
        if (!oldest || graph->age < oldest->age)
            oldest = graph;
    }
    return oldest;
}

static struct cuda_state_graph *kernels_to_change(uintptr_t handle)
{
    struct graph *graph = place_of(handle);
    if (graph->handle != handle)
        *graph = (struct graph){.handle = handle};
    graph->age = ++tables->graphs_made;
    return &graph->kernels;
}

const struct cuda_state_graph *graphs_kernels(uintptr_t handle)
{
    static const struct cuda_state_graph unknown = {.incomplete = true};
    const struct graph *graph = tables && handle ? place_of(handle) : NULL;
    return graph && graph->handle == handle ? &graph->kernels : &unknown;
}

static void copy_graph(uintptr_t to, uintptr_t from)
{
    struct cuda_state_graph kernels = *graphs_kernels(from);
    *kernels_to_change(to) = kernels;
}

static void add_kernel_node(const struct watch *watch, uintptr_t graph,
                            const struct kernel_node *node)
{
    uintptr_t kernel = node->function ? node->function : node->kernel;
    graphs_add_kernel(watch->state, kernels_to_change(graph), handles_find(kernel).name_id);
}

void graphs_add_all(uintptr_t graph, struct cuda_state_graph more)
{
    if (!map_once(&tables, sizeof *tables))
        return;
    struct cuda_state_graph *kernels = kernels_to_change(graph);
    for (size_t i = 0; i < CUDA_STATE_GRAPH_KERNELS && more.names[i]; i++)
        add_name(kernels, more.names[i]);
    kernels->incomplete |= more.incomplete;
}

/* The second version has one argument more, and so a count where the first has the node. */
static void add_any_node(const struct watch *watch, uintptr_t graph)
{
    const struct any_node *node =
        (const void *)watch_argument(watch, watch_argument(watch, 4) < LOWEST_ADDRESS ? 5 : 4);
    if (node->type == NODE_KERNEL)
        add_kernel_node(watch, graph, &node->kernel);
    else if (node->type == NODE_GRAPH)
        graphs_add_all(graph, *graphs_kernels(node->graph));
    else
        kernels_to_change(graph)->incomplete |= node->type == NODE_CONDITIONAL;
}

RARELY_CALLED void graphs_note(const struct watch *watch)
{
    uintptr_t first = watch_argument(watch, 0), second = watch_argument(watch, 1);
    if (!map_once(&tables, sizeof *tables))
        return;
    switch (watch->entry->role) {
    case ROLE_COPY_GRAPH:
        return copy_graph(*(const uintptr_t *)first, second);
    case ROLE_UPDATE_GRAPH:
        return copy_graph(first, second);
    case ROLE_ADD_KERNEL_NODE:
        return add_kernel_node(watch, second, (const void *)watch_argument(watch, 4));
    case ROLE_SET_KERNEL_NODE:
        return add_kernel_node(watch, first, (const void *)watch_argument(watch, 2));
    case ROLE_ADD_CHILD_GRAPH:
        return graphs_add_all(second, *graphs_kernels(watch_argument(watch, 4)));
    case ROLE_ADD_NODE:
        return add_any_node(watch, second);
    default:
        return;
    }
}

RARELY_CALLED void graphs_before_destroy(uintptr_t handle)
{
    if (tables && place_of(handle)->handle == handle)
        *place_of(handle) = (struct graph){0};
}
