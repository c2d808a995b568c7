/* The link modes' part of the text report. */
#pragma once

#include "model/evidence.h"
#include "report/text/page.h"

/* Prints nothing if nothing is known. */
void text_build(struct page *page, const struct process *process);
void text_link_modes(struct page *page, const struct evidence *evidence);
