/* The JSON names of a process's use of CUDA, and of the node's GPUs. */
#include "model/cuda.h"
#include "report/schemas.h"

const struct schema cuda_use_schema =
    SCHEMA(struct cuda_use, FIELD(struct cuda_use, used), OPTIONAL_FIELD(struct cuda_use, libcuda));
const struct schema gpu_node_schema = SCHEMA(struct gpu_node, FIELD(struct gpu_node, examined));
