/* The node's GPUs as the kernel shows them. Nothing is opened that could wake a GPU. */
#pragma once

#include "base/root.h"
#include "model/process.h"

/* These files are the node's, not a process's, so `root` is NULL outside the tests. */
void node_read(struct arena *arena, const struct root *root, const struct strings *environment,
               struct gpu_node *node);
/* On the PCI bus, which also shows those that a job or a container may not use. */
int node_count_gpus(void);
/* As a process met it: with its variables, and with the device files of its container. */
void node_read_for(struct arena *arena, const struct process *process, struct gpu_node *node);
/* Once `container` is filled in: an image that bears no runtime's marks is a container too. */
void node_note_container(const struct process *process, struct gpu_node *node);
