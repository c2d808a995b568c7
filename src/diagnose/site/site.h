/* Finds and reads the site's own advice. */
#pragma once

#include "rules/site/advice.h"

/* It cannot fail or hang: whatever goes wrong is one of the file's problems. */
struct site_file site_load(struct arena *arena);
/* Where one could be, or why none is looked for. */
const char *site_explain_absence(struct arena *arena);
