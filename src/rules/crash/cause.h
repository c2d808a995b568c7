/* What the rules that name the cause of a crash have in common. */
#pragma once

#include "rules/crash/fault.h"

/* The process brought about its own end, outside an IFUNC resolver. */
bool cause_may_be_named(const struct process *process);

/* The frame of the fault, or its nearest caller outside the runtime; else the program's name. */
const char *cause_place(struct context *it);
/* The file to rebuild. */
const char *cause_object(const struct process *process);
/* "std::out_of_range: map::at" */
const char *cause_exception_words(struct context *it, const struct exception *exception);
/* Evidence: the constructor and the frames. Also sets the subject. */
void cause_describe_place(struct context *it);
/* Likewise, after the fault or the exception in words. */
void cause_describe_symptom(struct context *it);
/* How a value led to the fault, for the three ties that follow one: "the faulting address came". */
const char *cause_tie_words(enum fault_tie tie);
