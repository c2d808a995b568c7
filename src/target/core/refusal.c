/* A core is read at scattered places, which a packed file or a pipe does not allow. It can be far
 * larger unpacked, so the user chooses where that goes. */
#include "target/core/refusal.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/file_type.h"

bool core_refuse_kind(const char *path, const struct stat *status, struct error *error)
{
    if (S_ISDIR(status->st_mode))
        return error_set(error, "%s is a folder, not a core file", path);
    if (!S_ISREG(status->st_mode))
        return error_set(error, "%s is a pipe or a device; save the core in a file first", path);
    return error_set(error,
                     "%s is empty: the core was truncated to nothing, by ulimit -c, a full disk or "
                     "quota, or a file system that takes no cores",
                     path);
}

/* In the working folder, since systemd's cannot be written; and not over another file. */
static const char *unpacked_name(struct arena *arena, const char *path, const char *suffix)
{
    const char *base = path_base(path);
    const char *stem = text_ends(base, suffix) && strlen(base) > strlen(suffix)
                           ? arena_strndup(arena, base, strlen(base) - strlen(suffix))
                           : base;
    const char *name = stem;
    struct stat status;
    for (int number = 1; lstat(name, &status) == 0; number++)
        name = arena_printf(arena, "%s.%d", stem, number);
    return name;
}

static const char *operand(struct arena *arena, const char *path)
{
    return text_quote(arena, *path == '-' ? path_from(arena, ".", path) : path);
}

bool core_refuse_other_data(const char *path, struct error *error)
{
    static const struct packer {
        const char *detail, *suffix;
        const char *command, *between;
    } packers[] = {
        {"zstd data", ".zst", "zstd -d -c --sparse", "> "},
        {"lz4 data", ".lz4", "lz4 -d -c --sparse", "> "},
        {"xz data", ".xz", "xz -d -c", "> "},
        {"gzip data", ".gz", "gzip -d -c", "> "},
        {"bzip2 data", ".bz2", "bzip2 -d -c", "> "},
        {"a report of apport", ".crash", "apport-unpack", ""},
    };
    SCRATCH_ARENA(scratch);
    struct copy file = {.path = path};
    file_type_identify(&scratch, NULL, &file);
    for (const struct packer *it = packers; it < packers + COUNT_OF(packers); it++)
        if (text_equal(file.detail, it->detail))
            return error_set(error, "the core is compressed (%s); unpack it%s first: %s %s %s%s",
                             it->detail, *it->between ? "" : " to CoreDump in a folder",
                             it->command, operand(&scratch, path), it->between,
                             operand(&scratch, unpacked_name(&scratch, path, it->suffix)));
    return error_set(error, "%s is %s, not a core file", path,
                     file.flaw == FLAW_NOT_ELF && file.detail ? file.detail : "other data");
}
