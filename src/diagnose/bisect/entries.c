/* An entry on a dead mount may be the very fault, so each is a part of its own. */
#include "diagnose/bisect/entries.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/worker.h"
#include "model/path_list.h"

static bool is_same_entry(const char *one, const char *other)
{
    size_t length = text_common_length(one, other, MIN(strlen(one), strlen(other)));
    return !one[length + strspn(one + length, "/")] && !other[length + strspn(other + length, "/")];
}

struct setting_change *entries_removal(const struct setting_changes *changes, const char *variable,
                                       const char *entry)
{
    vec_each (change, &changes->all)
        if (change->kind == CHANGE_REMOVE_ENTRY && text_equal(change->name, variable) &&
            is_same_entry(change->value, entry))
            return change;
    return NULL;
}

static const char *file_in(struct arena *arena, const char *entry, const char *name)
{
    static const struct worker_part looking = {.what = "the files in "};
    const char *path = path_from(arena, *entry ? entry : ".", name), *found = NULL;
    WORKER_PART (&looking, entry)
        if (access(path, F_OK) == 0 || access(path = arena_printf(arena, "%s.py", path), F_OK) == 0)
            found = path;
    return found;
}

struct holders entries_holding(const struct setting_changes *changes, const char *variable,
                               const char *name)
{
    SCRATCH_ARENA(scratch);
    struct holders holders = {0};
    struct strings entries = {0};
    const char *first = NULL;
    vec_each (change, &changes->all)
        if (!entries.count && text_equal(change->name, variable))
            entries = path_list_entries(&scratch, variable, change->current);
    vec_each (entry, &entries) {
        const char *path = file_in(&scratch, *entry, name);
        if (!path)
            continue;
        holders.last = entries_removal(changes, variable, *entry);
        holders.first = first ? holders.first : holders.last;
        holders.differ |= first && !file_same(first, path);
        first = first ? first : path;
    }
    return holders;
}
