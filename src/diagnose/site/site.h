/* Finds and reads the site's own advice. */
#pragma once

#include "rules/site/advice.h"

/* It cannot fail or hang: whatever goes wrong is one of the file's problems. */
struct site_file site_load(struct arena *arena);
/* Where to put one, for a person to read. */
const char *site_usual_path(struct arena *arena);
