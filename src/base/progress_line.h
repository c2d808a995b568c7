/* One line on the terminal of standard error, which is written over and in the end removed. */
#pragma once

#include <stdbool.h>

/* Whether standard error is a terminal that we have in the foreground. */
bool progress_line_can_be_shown(void);
/* `text` must be printable. */
void progress_line_show(const char *text);
void progress_line_clear(void);
