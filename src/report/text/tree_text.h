/* --tree */
#pragma once

#include "model/process.h"
#include "report/text/page.h"

/* Prints nothing if the loader's choices are not known. */
void text_tree(struct page *page, const struct process *process);
