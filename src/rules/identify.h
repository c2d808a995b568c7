/* Brings findings saved by release 1.0 up to date. */
#pragma once

#include "model/finding.h"

/* Gives a key, an actor and facts to each finding that has no key. Its words stay. */
void rules_identify(struct arena *arena, struct report *report);
