/* A runtime may hide its container by its privileges, or by leaving it to a daemon. */
#include "rules/container/inside.h"

#include "base/text.h"
#include "model/known_object.h"
#include "rules/remedy.h"

static bool names_runtime(const struct process *process)
{
    vec_each (argument, &process->arguments)
        if (known_object_is(*argument, KNOWN_CONTAINER_RUNTIME))
            return true;
    return process_is_container_runtime(process);
}

/* Such a client also builds and lists images. */
static bool asks_daemon_to_run(const struct process *process)
{
    return known_object_is(process->path, KNOWN_CONTAINER_CLIENT) &&
           (strings_contain(&process->arguments, "run") ||
            strings_contain(&process->arguments, "exec"));
}

static bool has_contained_process(const struct evidence *evidence, const struct process *runtime)
{
    vec_each (process, &evidence->processes)
        if (process->root && !process->changed_root && !process_is_container_runtime(process) &&
            process_runtime(&evidence->processes, process) == runtime)
            return true;
    return false;
}

static void advise(struct context *it, const struct process *runtime, const char *purpose)
{
    const struct evidence *evidence = it->evidence;
    const char *option = remedy_bind_option(it, runtime, evidence->own_folder);
    const char *step = option ? arena_printf(it->arena, "give %s the option %s",
                                             path_base(process_name(runtime)), option)
                              : arena_printf(it->arena, "bind or copy %s into it",
                                             quoted(it, evidence->own_folder));
    add_fix(it, "%s, run cudiag inside the container: %s, and put %s before the program's name",
            purpose, step, quoted(it, evidence->own_program));
}

static bool describe_hidden(struct context *it, const struct process *process)
{
    const struct process *runtime = process_runtime(&it->evidence->processes, process);
    const char *name = path_base(process->path);
    if (process->is_privileged && names_runtime(process))
        add_evidence(it,
                     "%s is setuid or otherwise privileged, so nothing in its container was "
                     "watched.",
                     name);
    else if (asks_daemon_to_run(process) && !has_contained_process(it->evidence, runtime))
        add_evidence(it,
                     "No process of the container was a descendant of %s, so none was watched: "
                     "a daemon starts them.",
                     name);
    else
        return false;
    advise(it, runtime, "to see what happens there");
    return true;
}

void container_advise_inside(struct context *it)
{
    const struct evidence *evidence = it->evidence;
    const struct process *process = it->process;
    if (!process || !evidence->own_folder)
        return;
    if (process->container.mounts.count && outcome_failed(&process->outcome)) {
        if (!process->audited && !process_is_container_runtime(process) &&
            process->image.kind == IMAGE_DYNAMIC &&
            !known_object_is(process->image.interpreter, KNOWN_MUSL) && process->image.bits == 64)
            advise(it, process_runtime(&evidence->processes, process),
                   "to see its failed calls, plug-ins and CUDA errors too");
        return;
    }
    if (describe_hidden(it, process))
        return;
    vec_each_reversed (other, &evidence->processes)
        if (outcome_failed(&other->outcome) == outcome_failed(&process->outcome) ||
            other->outcome.ending == ENDING_UNSEEN)
            if (describe_hidden(it, other))
                return;
}
