/* Which libraries' functions get the driver's stubs. A program without CUDA pays nothing. */
#include <dlfcn.h>

#include "driver.h"

static uintptr_t stub_if_wanted(uintptr_t real, const char *name, bool is_runtime)
{
    uintptr_t stub = entries_wants(name, is_runtime) ? entries_wrap(real, name, false) : real;
    return stub == real ? 0 : stub;
}

static uintptr_t stub_of_driver(uintptr_t real, const char *name)
{
    return stub_if_wanted(real, name, false);
}

static uintptr_t stub_of_runtime(uintptr_t real, const char *name)
{
    return stub_if_wanted(real, name, true);
}

void driver_notice(struct loaded *object)
{
    if (loader_is_called(object, CUDA_DRIVER_STEM))
        redirect_definitions(object, stub_of_driver);
    else if (loader_is_called(object, CUDA_RUNTIME_STEM))
        redirect_definitions(object, stub_of_runtime);
    else
        nccl_notice(object);
}

/* A driver that does not refer to __gmon_start__, as the toolkit's stub may not, goes unnoticed in
 * dlopen. So does any in a program built with -pg. A handle is the address of a link map. */
void before_dlsym(struct call *call)
{
    struct loaded *object = (struct loaded *)call->arguments[0];
    const char *name = (const char *)call->arguments[1];
    if (object != RTLD_DEFAULT && object != RTLD_NEXT && name &&
        (text_after(name, "cu") || text_after(name, "nccl")) && markers_note_late(object))
        driver_notice(object);
}
