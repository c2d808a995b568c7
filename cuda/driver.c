/* Opens libcuda, and remembers which call into it failed. */
#include "driver.h"

#include <dlfcn.h>

bool driver_open(struct driver *driver, const char *path)
{
    *driver = (struct driver){.library = dlopen(path, RTLD_NOW)};
    if (!driver->library)
        return false;
#define DRIVER_LOOK_UP(name, suffix, ...) driver->name = dlsym(driver->library, #name suffix);
    DRIVER_ENTRY_POINTS(DRIVER_LOOK_UP)
#undef DRIVER_LOOK_UP
    return true;
}

bool driver_begin(struct driver *driver, const char *call, bool exists)
{
    driver->call = call;
    driver->result = 0;
    return exists;
}

bool driver_end(struct driver *driver, int result)
{
    driver->result = result;
    return result == 0;
}

const char *driver_error_name(const struct driver *driver)
{
    const char *name = NULL;
    if (!driver->cuGetErrorName || driver->cuGetErrorName(driver->result, &name) != 0 || !name)
        return "";
    return name;
}
