/* The table of link modes, and how a program was built. */
#include "report/text.h"

void text_build(struct page *page, const struct process *process)
{
    vec_each (compiler, &process->build.compilers)
        page_line(page, "  built by: %s", *compiler);
}

void text_link_modes(struct page *page, const struct evidence *evidence)
{
    vec_each (row, &evidence->link_modes)
        page_line(page, "%s", row->mode);
}
