/* What --bisect adds to the verdict. */
#pragma once

#include "rules/conclusion.h"

/* `it` has the verdict's finding. Without a bisection, a plain verdict may get the advice to make
 * one. */
void bisect_amend_verdict(struct context *it, const struct rule *rule);
