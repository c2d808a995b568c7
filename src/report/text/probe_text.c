/* The "cuda:" lines: one for a healthy node, and one more for each GPU of a mixed one.
 * Under --probe=full every GPU has its own, with its checks below. */
#include "report/text/probe_text.h"

#include <math.h>

#include "base/text.h"
#include "model/gpu_rate.h"
#include "model/unknown.h"
#include "report/text/probe_checks.h"

/* Of the rate that is due. Some GPUs give a tenth more than that. */
#define FULL_RATE 0.8

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

static void put_driver(struct page *page, const struct probe *probe)
{
    page_put(page, STYLE_PLAIN, "driver %s",
             probe->driver_version ? probe->driver_version : or_unknown(probe->libcuda));
    if (probe->cuda_version)
        page_put(page, STYLE_PLAIN, " (CUDA %s)", probe->cuda_version);
}

static void put_status(struct page *page, enum probe_status status, const char *reason)
{
    bool failed = status == PROBE_FAILED;
    page_put(page, failed ? STYLE_BAD : STYLE_WARNING, "%s",
             failed                  ? "failed"
             : enum_is_known(status) ? "skipped"
                                     : "unknown status");
    page_put(page, STYLE_PLAIN, ": %s", or_unknown(reason));
}

static void put_rate(struct page *page, const struct probe_device *device)
{
    if (!isfinite(device->evals_per_second))
        return;
    page_put(page, STYLE_PLAIN, ", %s",
             gpu_rate_words(page->arena, CHECK_LOAD_RATE, device->evals_per_second));
    if (!isfinite(device->fraction_of_peak))
        page_put(page, STYLE_PLAIN, " (what this GPU should give is not known)");
    else if (device->evals_per_second >= FULL_RATE * gpu_due_rate(device))
        page_put(page, STYLE_PLAIN, ", as this GPU should give");
    else
        page_put(page, STYLE_PLAIN, ", where this GPU should give about %s",
                 gpu_rate_words(page->arena, CHECK_LOAD_RATE, gpu_due_rate(device)));
}

static void put_result(struct page *page, const struct probe_device *device)
{
    if (device->status != PROBE_OK) {
        put_status(page, device->status, device->reason);
        return;
    }
    page_put(page, STYLE_GOOD, "energy grid matches the CPU");
    put_rate(page, device);
    if (device->reason)
        page_put(page, STYLE_WARNING, ": %s", device->reason);
}

/* The slowest GPU, if one line can stand for all of them; else NULL. */
static const struct probe_device *representative(const struct probe_devices *devices)
{
    const struct probe_device *slowest = devices->count ? devices->at : NULL;
    vec_each (device, devices) {
        if (devices->count > 1 && (device->reason || !enum_is_known(device->status) ||
                                   !text_equal(device->name, slowest->name)))
            return NULL;
        if (device->evals_per_second < slowest->evals_per_second)
            slowest = device;
    }
    return slowest;
}

static void put_healthy(struct page *page, const struct probe *probe,
                        const struct probe_device *all)
{
    size_t count = probe->devices.count;
    put_driver(page, probe);
    if (!all) {
        page_put(page, STYLE_PLAIN, ", %zu GPUs", count);
        return;
    }
    page_put(page, STYLE_PLAIN,
             ", %s%s: ", count > 1 ? arena_printf(page->arena, "%zu x ", count) : "",
             or_unknown(all->name));
    put_result(page, all);
    if (count > 1)
        page_put(page, STYLE_PLAIN, " (the slowest)");
}

static void line_of_steps(struct page *page, const char *indent, const struct probe_steps *steps)
{
    struct strings words = {0};
    vec_each (step, steps)
        vec_add(page->arena, &words,
                arena_printf(page->arena, "%s %s", or_unknown(step->name),
                             text_duration(page->arena, step->duration_ns)));
    if (words.count)
        page_line(page, "%ssteps: %s", indent, strings_join(page->arena, &words, ", "));
}

static void device_details(struct page *page, const struct probe_device *device)
{
    if (device->compute_capability)
        page_line(page, "    compute capability %s, %d multiprocessor%s, bus %s, compute mode %s",
                  device->compute_capability, device->multiprocessors,
                  text_plural(device->multiprocessors), or_unknown(device->bus_id),
                  or_unknown(device->compute_mode));
    if (isfinite(device->evals_per_second))
        page_line(page, "    %.0f G evaluations/s, relative error %.1e",
                  device->evals_per_second / 1e9, device->relative_error);
    if (device->memory.known)
        page_line(page, "    memory in use: %s of %s", text_size(page->arena, device->memory.used),
                  text_size(page->arena, device->memory.total));
    vec_each (holder, &device->memory.holders)
        page_line(page, "    held by %s%s: %s", holder->name ? holder->name : "a process",
                  holder->pid ? arena_printf(page->arena, " (pid %d, %s)", holder->pid,
                                             or_unknown(holder->user))
                              : "",
                  holder->bytes < 0 ? "unknown" : text_size(page->arena, holder->bytes));
    line_of_steps(page, "    ", &device->steps);
}

static void device_lines(struct page *page, const struct probe_device *device)
{
    page_put(page, STYLE_PLAIN, "  GPU %d%s%s: ", device->ordinal, device->name ? ", " : "",
             device->name ? device->name : "");
    put_result(page, device);
    page_end_line(page);
    if (page->verbose)
        device_details(page, device);
}

static void driver_details(struct page *page, const struct probe *probe)
{
    if (probe->libcuda)
        page_line(page, "  library: %s", probe->libcuda);
    if (probe->nvml_error)
        page_line(page, "  NVML: %s", probe->nvml_error);
    line_of_steps(page, "  ", &probe->steps);
    vec_each (line, &probe->output)
        page_line(page, "  printed: %s", *line);
}

static void full_device_lines(struct page *page, const struct probe_device *device, bool is_only)
{
    page_put(page, STYLE_PLAIN, "  GPU %d (%s), %s: ", device->ordinal, or_unknown(device->bus_id),
             or_unknown(device->name));
    if (device->status == PROBE_OK)
        text_put_passed(page, device);
    else if (device->fault.cause == PROBE_FAILED_CHECK)
        page_put(page, STYLE_BAD, "failed");
    else if (device->status == PROBE_SKIPPED)
        page_put(page, STYLE_WARNING, "not checked: %s", or_unknown(device->reason));
    else
        put_status(page, device->status, device->reason);
    page_end_line(page);
    if (device->status == PROBE_SKIPPED && isfinite(device->relative_error))
        page_line(page, "    its energy grid matches the CPU");
    text_probe_checks(page, device, is_only || page->verbose);
    if (page->verbose)
        device_details(page, device);
}

static void full_lines(struct page *page, const struct probe *probe)
{
    size_t count = probe->devices.count;
    page_put(page, STYLE_BOLD, "cuda: ");
    put_driver(page, probe);
    page_line(page, ": %d of %zu GPU%s passed the full probe", probe_count(probe, PROBE_OK), count,
              text_plural(count));
    if (page->verbose)
        driver_details(page, probe);
    vec_each (device, &probe->devices)
        full_device_lines(page, device, count == 1);
}

void text_probe(struct page *page, const struct probe *probe)
{
    if (probe->full && probe->devices.count)
        return full_lines(page, probe);
    const struct probe_device *all = representative(&probe->devices);
    page_put(page, STYLE_BOLD, "cuda: ");
    if (probe->status == PROBE_OK)
        put_healthy(page, probe, all);
    else
        put_status(page, probe->status, probe->reason);
    page_end_line(page);

    if (probe->status == PROBE_FAILED && probe->libcuda) {
        page_put(page, STYLE_PLAIN, "  ");
        put_driver(page, probe);
        page_line(page, "%s%s", all && all->name ? ", " : "", all && all->name ? all->name : "");
    }
    if (page->verbose)
        driver_details(page, probe);
    if (page->verbose || !all)
        vec_each (device, &probe->devices)
            device_lines(page, device);
}
