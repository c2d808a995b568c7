/* CUDA's part of the text report. Each function prints nothing if it has nothing to say. */
#pragma once

#include "model/process.h"
#include "report/text/page.h"

/* For a program that was not run: how its device code fits the GPU. */
void text_cuda_fit(struct page *page, const struct process *process);
void text_cuda_use(struct page *page, const struct process *process);
void text_gpu_node(struct page *page, const struct gpu_node *node);
