/* The file may be a pipe, so it is read only once. */
#include "diagnose/bisect/good.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "host/env_output.h"
#include "job/saved.h"
#include "report/json/mask/redact.h"
#include "report/json/record.h"

enum { TEXT_LIMIT = 16 << 20 };

static struct good_variable *variable_of(struct arena *arena, struct good_settings *good,
                                         const char *setting)
{
    const char *name = text_variable_name(arena, setting);
    void **place = map_place(arena, &good->by_name, name);
    if (!*place) {
        *place = arena_alloc(arena, sizeof(struct good_variable));
        *(struct good_variable *)*place = (struct good_variable){.name = name};
        vec_add(arena, &good->variables, *place);
    }
    return *place;
}

/* `srun env` prints one environment for each task. */
static void take_text(struct arena *arena, const struct env_output *output, bool is_file,
                      struct good_settings *good)
{
    vec_each (setting, &output->settings) {
        struct good_variable *variable = variable_of(arena, good, *setting);
        const char *value = strchr(*setting, '=') + 1;
        if (variable->value && !text_equal(variable->value, value))
            variable->unknown = "the file has two values for it";
        variable->value = variable->unknown ? NULL : value;
        variable->is_plain_line = is_file && !output->is_quoted && !strpbrk(value, "\r\n");
    }
}

/* The node's limits are saved as "ulimit -n=1024". */
static void take_limits(struct arena *arena, const struct evidence *evidence,
                        struct good_settings *good)
{
    const struct process *first = evidence->processes.at;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        const struct ulimit *ulimit = ulimit_of_resource(resource);
        const char *value = ulimit ? strings_value(&evidence->host.limits,
                                                   arena_printf(arena, "ulimit %s", ulimit->option))
                                   : NULL;
        if (value)
            vec_add(arena, &good->limits,
                    {resource, text_equal(value, "unlimited")
                                   ? RLIM_INFINITY
                                   : strtoull(value, NULL, 10) * ulimit->unit});
    }
    if (!first || !first->limits.stack)
        return;
    vec_add(arena, &good->limits, {RLIMIT_STACK, first->limits.stack});
    vec_add(arena, &good->limits, {RLIMIT_AS, first->limits.address_space});
    vec_add(arena, &good->limits, {RLIMIT_DATA, first->limits.data});
}

static bool take_report(struct arena *arena, const char *text, size_t size,
                        struct good_settings *good, struct error *error)
{
    struct report *report = arena_alloc(arena, sizeof *report);
    const struct evidence *evidence = &report->evidence;
    if (!saved_read_one(arena, good->path, text, size, report, error))
        return false;
    if (!saved_is_one_run(report) ||
        (!evidence->processes.count && !evidence->host.variable_names.count))
        return error_set(error, "cannot use %s: it is not the report of one run", good->path);
    /* Under --pid the names are those of cudiag's own environment. */
    for (size_t i = 0; evidence->mode != MODE_ATTACH && i < evidence->host.variable_names.count;
         i++)
        variable_of(arena, good, evidence->host.variable_names.at[i])->unknown =
            "the report does not hold its value";
    const struct process *first = evidence->processes.at;
    for (size_t i = 0; first && i < first->environment.count; i++) {
        const char *setting = first->environment.at[i], *equals = strchr(setting, '=');
        struct good_variable *variable = variable_of(arena, good, setting);
        variable->value = equals && !redact_has_mask(setting) ? equals + 1 : NULL;
        variable->unknown = variable->value ? NULL : "the report has its value masked";
    }
    take_limits(arena, evidence, good);
    return true;
}

bool good_load(struct arena *arena, const char *path, const struct strings *own,
               struct good_settings *good, struct error *error)
{
    SCRATCH_ARENA(scratch);
    struct env_output output;
    struct error cause;
    struct stat status;
    size_t size;
    const char *text = saved_file_text(&scratch, path, &size, error);
    if (!text)
        return false;
    const char *start = text_skip_bom(text);
    good->path = path;
    if (start[strspn(start, " \t\r\n")] == '{' || record_is_at_start(text, size) ||
        text_starts(start, "cudiag: "))
        return take_report(arena, text, size, good, error);
    if (size > TEXT_LIMIT)
        return error_set(error, "cannot read %s: it is larger than an environment can be, %d MiB",
                         path, TEXT_LIMIT >> 20);
    if (!env_output_read(arena, start, size - (start - text), own, &output, &cause))
        return error_set(error, "cannot read %s: %s", path, cause.text);
    take_text(arena, &output,
              start == text && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                  !text_starts(path, "/dev/"),
              good);
    return true;
}
