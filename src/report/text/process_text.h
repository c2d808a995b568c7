/* A process's sections of the text report. */
#pragma once

#include "model/process.h"
#include "report/text/page.h"

void text_process(struct page *page, const struct process *process);
/* Each prints nothing if it has nothing to say. */
void text_constructors(struct page *page, const struct process *process);
void text_audit(struct page *page, const struct process *process);
