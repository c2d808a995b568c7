/* The one bound on the length of a finding. */
#pragma once

#include "model/finding.h"

/* Shortens the summary and the evidence of a finding that is too long to take in. */
void length_bound(struct arena *arena, struct finding *finding);
