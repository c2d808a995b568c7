/* It needs only the carriage return, and so works on any terminal. */
#include "base/progress_line.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { WIDEST = 79 };

bool progress_line_can_be_shown(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* A line that wraps could not be written over. */
void progress_line_show(const char *text)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int width = size.ws_col ? MIN(size.ws_col - 1, WIDEST) : WIDEST;
    if (progress_line_can_be_shown())
        dprintf(STDERR_FILENO, "\r%-*.*s\r", width, width, text);
}

void progress_line_clear(void)
{
    progress_line_show("");
}
