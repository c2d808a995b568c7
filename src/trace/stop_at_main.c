/* A breakpoint can upset a program that lives on, so it is used only where the run ends there. */
#include "trace/stop_at_main.h"

#include <unistd.h>

#include "model/known_object.h"
#include "trace/terminate.h"

/* Behind a script, `main` means that of the program which the script is there to start. */
static bool is_wanted(const struct tracer *tracer, const struct process *process, bool first)
{
    if (!process->traced || !tracer->request->follow)
        return true;
    if (known_object_is(process->path, KNOWN_WRAPPER))
        return false;
    if (first && !process->script)
        return true;
    return !known_object_is(process->path, KNOWN_SHELL) &&
           (process->pid == tracer->top || !process_is_system_tool(process));
}

void stop_at_main_choose(const struct tracer *tracer, struct tracee *tracee, bool first)
{
    tracee->stops_at_main =
        tracer->request->stop_at_main && is_wanted(tracer, &tracee->process, first);
}

void stop_at_main_refuse(struct tracer *tracer, const struct tracee *tracee, const char *why)
{
    tracer->failed =
        !error_set(tracer->error, "cannot stop %s at main: %s", tracee->process.path, why);
    terminate_kill(tracer, ENDING_STOPPED_AT_MAIN, NULL);
}

void stop_at_main_arrange(struct tracer *tracer, struct tracee *tracee, int memory)
{
    const struct image *image = &tracee->process.image;
    if (!tracee->stops_at_main || (tracee->log && tracee->starts_through_libc))
        return;
    if (!tracee->process.traced)
        return stop_at_main_refuse(tracer, tracee, "for this kind of program that takes ptrace");
    if (image->kind == IMAGE_LIBRARY)
        return;
    const struct breakpoint *trap = &arch_running(image->bits)->breakpoint;
    if (tracee->main &&
        pwrite(memory, trap->bytes, trap->size, (off_t)tracee->main) == (ssize_t)trap->size)
        tracee->breakpoint = tracee->main;
    else
        stop_at_main_refuse(tracer, tracee, "it has no main that cudiag can find");
}
