/* dlerror has one format, in whatever message a program wraps it. */
#include "load/unseen_dlopen.h"

#include <dlfcn.h>
#include <string.h>

#include "base/text.h"
#include "load/loader_error.h"

/* The fatal forms are those of a child, which the process only passes on. */
static struct loader_error parse_dlerror(struct arena *arena, const char *line)
{
    struct loader_error error = loader_error_parse(arena, line);
    if (!line || !error.kind || strstr(line, "error while loading shared libraries") ||
        strstr(line, "symbol lookup error"))
        return (struct loader_error){0};
    const char *blank = strrchr(error.object, ' ');
    if (blank && !strchr(error.object, '/'))
        error.object = blank + 1;
    error.message = strstr(line, error.object);
    return error;
}

static struct loader_error last_dlerror(struct arena *arena, const struct process *process)
{
    const struct python_exception *exception = &process->python.exception;
    const char *const *last = vec_last(&process->last_words.lines);
    if (exception->type)
        return parse_dlerror(arena, exception->message);
    return parse_dlerror(arena, last ? *last : NULL);
}

bool unseen_dlopen_infer(struct arena *arena, struct process *process)
{
    if (!process->root || process->audited || process->calls.count ||
        process->outcome.stage <= STAGE_LOAD || process->loading.loader_message)
        return false;
    struct loader_error error = last_dlerror(arena, process);
    const char *file = error.needer ? error.needer : error.object;
    if (!error.kind || !*file || process_object(process, file))
        return false;
    struct call call = {CALL_DLOPEN, file, .flags = RTLD_NOW, .time_ns = process->end_ns,
                        .objects_before = (int)process->objects.count};
    vec_add(arena, &process->calls, call);
    call.kind = CALL_DLERROR;
    call.text = error.message;
    vec_add(arena, &process->calls, call);
    return true;
}
