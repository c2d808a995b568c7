/* The GPU side of bench/probe, on the first GPU.
 *   probe-bench context   cuInit and a context, and nothing else
 *   probe-bench kernels   the tuned kernel beside the classic one, on a large grid */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../cuda/device.h"
#include "../cuda/job.h"

/* 8192 x 8192 points' worth, so that the last, partial wave of blocks hardly counts. */
enum { ROWS = 8192 * 8192 / GRID_COLUMNS, CLASSIC_BLOCK_ROWS = GRID_THREADS * 8 / GRID_COLUMNS };

extern const char classic_grid_ptx[];

static bool compile_classic(struct driver *driver, const struct job *job, struct kernel *kernel)
{
    uintptr_t atoms = 0;
    size_t size = 0;
    return kernel_compile(driver, classic_grid_ptx, "classic_grid", CLASSIC_BLOCK_ROWS, kernel) &&
           DRIVER_CALL(driver, cuModuleGetGlobal, &atoms, &size, kernel->module, "classic_atoms") &&
           DRIVER_CALL(driver, cuMemcpyHtoD, atoms, job->problem.atoms, sizeof job->problem.atoms);
}

static bool measure(struct driver *driver, struct job *job, const char *name,
                    const struct kernel *kernel, double peak, double *rate)
{
    struct accuracy accuracy;
    if (!job_run(driver, job, kernel, rate) || !job_check(driver, job, &accuracy))
        return false;
    if (accuracy.invalid_points || !(accuracy.relative_error < PROBLEM_ERROR_LIMIT)) {
        fprintf(stderr, "the %s kernel computes wrongly\n", name);
        exit(EXIT_FAILURE);
    }
    printf("%-8s kernel  %5.0f G evaluations/s  relative error %.1e", name, *rate / 1e9,
           accuracy.relative_error);
    if (peak > 0)
        printf("  %.3f of peak", *rate / peak);
    putchar('\n');
    return true;
}

static bool compare_kernels(struct driver *driver)
{
    struct device device;
    struct job job;
    struct kernel classic, tuned;
    double classic_rate, tuned_rate;
    if (!device_identify(driver, 0, &device) || !job_upload(driver, &job, ROWS) ||
        !compile_classic(driver, &job, &classic) ||
        !kernel_compile(driver, energy_grid_ptx, "energy_grid", GRID_TILE, &tuned) ||
        !measure(driver, &job, "classic", &classic, device_peak(&device), &classic_rate) ||
        !measure(driver, &job, "tuned", &tuned, device_peak(&device), &tuned_rate))
        return false;
    printf("tuned / classic  %.2fx\n", tuned_rate / classic_rate);
    return true;
}

int main(int argc, char **argv)
{
    struct driver driver;
    int device = 0;
    void *context = NULL;
    if (!driver_open(&driver, "libcuda.so.1")) {
        fprintf(stderr, "%s\n", dlerror());
        return EXIT_FAILURE;
    }
    if (!DRIVER_CALL(&driver, cuInit, 0) || !DRIVER_CALL(&driver, cuDeviceGet, &device, 0) ||
        !DRIVER_CALL(&driver, cuCtxCreate, &context, 0, device) ||
        (argc > 1 && strcmp(argv[1], "kernels") == 0 && !compare_kernels(&driver))) {
        fprintf(stderr, "%s: error %d %s\n", driver.call, driver.result,
                driver_error_name(&driver));
        return EXIT_FAILURE;
    }
    fflush(stdout);
    /* The probe runs no exit handlers, so its yardstick must not either. */
    _exit(EXIT_SUCCESS);
}
