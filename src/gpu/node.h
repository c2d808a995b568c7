/* The node's GPUs as the kernel shows them. Nothing is opened that could wake a GPU. */
#pragma once

#include "model/cuda.h"

/* `root` goes in front of every path; it is "" outside the tests. */
void node_read(struct arena *arena, const char *root, const struct strings *environment,
               struct gpu_node *node);
/* The files called libcuda.so.1 in the folders where drivers get installed or mounted. */
struct strings node_usual_drivers(struct arena *arena);
