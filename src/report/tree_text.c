/* --tree */
#include "report/text.h"

void text_tree(struct page *page, const struct process *process)
{
    vec_each (object, &process->objects)
        page_line(page, "%s", object->path);
}
