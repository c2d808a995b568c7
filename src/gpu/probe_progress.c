/* It needs only the carriage return, and so works on any terminal. */
#include "gpu/probe_progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"

enum { WIDEST = 79 };

bool probe_progress_can_be_shown(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* A line that wraps could not be written over. */
static void put_line(const char *text)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int width = size.ws_col ? MIN(size.ws_col - 1, WIDEST) : WIDEST;
    if (probe_progress_can_be_shown())
        dprintf(STDERR_FILENO, "\r%-*.*s\r", width, width, text);
}

static const char *step_of(const struct probe_device *device)
{
    return device->steps.count ? device->steps.at[device->steps.count - 1].name : "start";
}

void probe_progress_show(const struct probe *probe)
{
    SCRATCH_ARENA(scratch);
    struct strings steps = {0};
    vec_each (device, &probe->devices)
        if (!text_equal(step_of(device), "exit") && !strings_contain(&steps, step_of(device)))
            vec_add(&scratch, &steps, step_of(device));
    size_t count = probe->devices.count;
    put_line(count ? arena_printf(&scratch, "cudiag: checking %zu GPU%s: %s", count,
                                  text_plural(count),
                                  text_printable(&scratch, strings_join(&scratch, &steps, ", ")))
                   : "cudiag: starting the driver");
}

void probe_progress_clear(void)
{
    put_line("");
}
