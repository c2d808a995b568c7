/* What -v shows of a process's use of CUDA, and of the node. */
#include "report/text.h"

void text_cuda_use(struct page *page, const struct process *process)
{
    if (process->cuda.libcuda)
        page_line(page, "  CUDA driver: %s", process->cuda.libcuda);
}

void text_gpu_node(struct page *page, const struct gpu_node *node)
{
    (void)page, (void)node;
}
