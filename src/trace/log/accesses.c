/* They are kept for the run as a whole, since most of a script's processes leave no evidence. */
#include "trace/log/accesses.h"

#include <string.h>

#include "base/text.h"

enum { NAME_LIMIT = 20000 };

/* Python caches whatever it imports, wherever that lies. */
static bool is_output(const char *path)
{
    return !text_equal(path, "/dev/null") && !strstr(path, "/__pycache__");
}

void accesses_take(struct arena *arena, struct accesses *accesses, const struct record *record)
{
    SCRATCH_ARENA(scratch);
    if (record->fields.kind == WIRE_VARIABLE_READ &&
        accesses->variables_read.list.count < NAME_LIMIT)
        names_add(arena, &accesses->variables_read, record->texts[0]);
    if (record->fields.kind != WIRE_PATH_WRITTEN)
        return;
    const char *path =
        path_from(&scratch, *record->texts[1] ? record->texts[1] : NULL, record->texts[0]);
    if (accesses->paths_written.list.count == NAME_LIMIT)
        accesses->misses_writes = true;
    else if (is_output(path))
        names_add(arena, &accesses->paths_written, path);
}

void accesses_note_end(struct accesses *accesses, const struct process *process,
                       const struct log *log)
{
    accesses->misses_writes |=
        (process->outcome.stage > STAGE_LOAD && !process->audited) || (log && log_dropped(log));
}
