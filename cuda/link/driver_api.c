/* The energy grid through the driver API. With LINKED_DRIVER it needs -lcuda, and holds the kernel.
 * Without, it opens the driver, and takes the kernel from the PTX or fatbin file that it
 * is given. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../device.h"
#include "../job.h"
#include "grid.h"

#ifdef LINKED_DRIVER
int cuInit(unsigned flags);

static const char *kernel_image(const char *path)
{
    (void)path;
    return energy_grid_ptx;
}
#else
static const char *kernel_image(const char *path)
{
    struct stat status;
    FILE *file = path && stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    char *image = calloc(1, status.st_size + 1);
    if (image && fread(image, status.st_size, 1, file) != 1) {
        free(image);
        image = NULL;
    }
    fclose(file);
    return image;
}
#endif

static int say_failure(const struct driver *driver)
{
    say("code", "%d", driver->result);
    if (driver->result)
        say("problem", "%s returned %s (%d)", driver->call, driver_error_name(driver),
            driver->result);
    else
        say("problem", "the driver has no %s", driver->call);
    return 1;
}

static bool compute(struct driver *driver, const char *image, struct accuracy *accuracy)
{
    static struct job job;
    struct device device;
    struct kernel kernel;
    void *context;
    int version = 0;
    double rate;
    say("step", "kernel");
    if (!DRIVER_CALL(driver, cuDriverGetVersion, &version) || !device_identify(driver, 0, &device))
        return false;
    say_versions(version, device.name);
    return DRIVER_CALL(driver, cuCtxCreate, &context, 0, device.handle) &&
           kernel_compile(driver, image, "energy_grid", GRID_TILE, &kernel) &&
           job_upload(driver, &job, LINK_GRID_ROWS) && job_run(driver, &job, &kernel, &rate) &&
           job_check(driver, &job, accuracy);
}

int main(int argc, char **argv)
{
    static const char *image;
    struct driver driver;
    struct accuracy accuracy;
    say("step", "main");
    if (!(image = kernel_image(argc > 1 ? argv[1] : NULL))) {
        say("problem", "the kernel's file cannot be read");
        return 1;
    }
    say("step", "cuInit");
    if (!driver_open(&driver, "libcuda.so.1")) {
        say("problem", "%s", dlerror());
        return 1;
    }
#ifdef LINKED_DRIVER
    driver.cuInit = cuInit;
#endif
    if (!DRIVER_CALL(&driver, cuInit, 0) || !compute(&driver, image, &accuracy))
        return say_failure(&driver);
    return say_accuracy(accuracy);
}
