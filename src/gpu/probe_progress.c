/* The GPUs are checked side by side, so the line lists their steps. */
#include "gpu/probe_progress.h"

#include "base/progress_line.h"
#include "base/text.h"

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
    progress_line_show(
        count ? arena_printf(&scratch, "cudiag: checking %zu GPU%s: %s", count, text_plural(count),
                             text_printable(&scratch, strings_join(&scratch, &steps, ", ")))
              : "cudiag: starting the driver");
}
