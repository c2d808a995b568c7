/* From the text of a site.json to its entries. */
#pragma once

#include "rules/site/advice.h"

/* `text` has a NUL after its `size` bytes. Each fault is added to the file's problems. */
void site_parse(struct arena *arena, const char *text, size_t size, struct site_file *file);
