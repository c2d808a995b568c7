/* The text report, and its sections. */
#pragma once

#include "model/rule.h"
#include "report/text/page.h"

void text_report(struct page *page, const struct report *report);
void text_finding(struct page *page, const struct finding *finding);
void text_explanation(struct page *page, const struct rule *rule);
void text_rule_list(struct page *page);

void text_groups(struct page *page, const struct report *report);
void text_differences(struct page *page, const struct report *report);
/* What a rank adds to its verdict once the probe has run. */
void text_sequel(struct page *page, const struct report *report, const char *earlier_id);

/* Each prints nothing if it has nothing to say. */
void text_process(struct page *page, const struct process *process);
void text_constructors(struct page *page, const struct process *process);
void text_audit(struct page *page, const struct process *process);
void text_tree(struct page *page, const struct process *process);
void text_build(struct page *page, const struct process *process);
/* For a program that was not run: how its device code fits the GPU. */
void text_cuda_fit(struct page *page, const struct process *process);
void text_cuda_use(struct page *page, const struct process *process);
void text_gpu_node(struct page *page, const struct gpu_node *node);
void text_link_modes(struct page *page, const struct evidence *evidence);
