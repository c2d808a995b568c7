/* Tells from its first bytes what a file is, when it is not ELF. */
#include "elf/file_type.h"

#include <elf.h>
#include <string.h>

#include "base/root_file.h"
#include "base/text.h"
#include "model/failed_call.h"

enum { HEAD_SIZE = 2048, LINK_LIMIT = 256 };

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
static const struct signature {
    const char *bytes;
    size_t size;
    enum flaw flaw;
    const char *detail;
} signatures[] = {
    {MAGIC(LFS_POINTER_START), FLAW_LFS_POINTER, NULL},
    {MAGIC("\xcf\xfa\xed\xfe"), FLAW_OTHER_SYSTEM, "macOS (Mach-O)"},
    {MAGIC("\xca\xfe\xba\xbe\0\0\0\2"), FLAW_OTHER_SYSTEM, "macOS (Mach-O)"},
    {MAGIC("MZ\x90"), FLAW_OTHER_SYSTEM, "Windows (PE)"},
    {MAGIC("MZx"), FLAW_OTHER_SYSTEM, "Windows (PE)"},
    {MAGIC("!<arch>\n"), FLAW_NOT_ELF, "a static archive"},
    {MAGIC("\x1f\x8b"), FLAW_NOT_ELF, "gzip data"},
    {MAGIC("\3757zXZ"), FLAW_NOT_ELF, "xz data"},
    {MAGIC("\x28\xb5\x2f\xfd"), FLAW_NOT_ELF, "zstd data"},
    {MAGIC("\x04\x22\x4d\x18"), FLAW_NOT_ELF, "lz4 data"},
    {MAGIC("BZh"), FLAW_NOT_ELF, "bzip2 data"},
    {MAGIC("ProblemType: Crash"), FLAW_NOT_ELF, "a report of apport"},
    {MAGIC("PK\3\4"), FLAW_NOT_ELF, "a zip archive"},
    {MAGIC("\211HDF\r\n"), FLAW_NOT_ELF, "HDF5 data"},
    {MAGIC("CDF\1"), FLAW_NOT_ELF, "NetCDF data"},
    {MAGIC("CDF\2"), FLAW_NOT_ELF, "NetCDF data"},
    {MAGIC("CDF\5"), FLAW_NOT_ELF, "NetCDF data"},
    {MAGIC("\223NUMPY"), FLAW_NOT_ELF, "a NumPy array"},
    {MAGIC("\0\0\0\0\0\0\0\0"), FLAW_NOT_ELF, "zero bytes"},
};

static bool is_markup(const char *text)
{
    text += strspn(text, " \t\r\n\xef\xbb\xbf");
    return *text == '<' && (strcasestr(text, "<html") || strcasestr(text, "<!doctype") ||
                            text_starts(text, "<?xml") || strcasestr(text, "<head"));
}

/* The text after "GROUP (" or "INPUT (" at the start of a line, or NULL. */
static const char *script_command(const char *text)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (!text_starts(line, "GROUP") && !text_starts(line, "INPUT"))
            continue;
        line += strlen("GROUP") + strspn(line + strlen("GROUP"), " \t");
        if (*line == '(')
            return line + 1;
    }
    return NULL;
}

/* The files that a linker script names, or NULL. */
static const char *script_inputs(struct arena *arena, const char *text)
{
    const char *comment_end = text_starts(text, "/*") ? strstr(text, "*/") : NULL;
    struct strings words =
        text_split(arena, script_command(comment_end ? comment_end + 2 : text), " \t\r\n,()");
    struct strings inputs = {0};
    vec_each (word, &words)
        if (strchr(*word, '.') || text_starts(*word, "-l"))
            vec_add(arena, &inputs, *word);
    return inputs.count ? strings_join(arena, &inputs, " ") : NULL;
}

static void identify_text(struct arena *arena, struct copy *file, const char *text, size_t size)
{
    size_t first_word = strcspn(text, " \t\n");
    if (is_markup(text)) {
        file->flaw = FLAW_HTML;
    } else if (!text_starts(text, "#!") && (file->detail = script_inputs(arena, text))) {
        file->flaw = FLAW_LINKER_SCRIPT;
    } else if (size < LINK_LIMIT && first_word + 1 >= size &&
               (strstr(text, ".so.") || text_ends(text, ".so"))) {
        /* Git without core.symlinks, and some zip tools, store a link like this. */
        file->flaw = FLAW_LINK_AS_TEXT;
        file->detail = arena_strndup(arena, text, first_word);
    } else {
        file->detail = "text";
    }
}

static void identify_broken_elf(struct copy *file, size_t size)
{
    if (size < sizeof(Elf64_Ehdr)) {
        file->flaw = FLAW_TRUNCATED;
        file->size = (int64_t)size;
        file->full_size = sizeof(Elf64_Ehdr);
    } else {
        file->flaw = FLAW_MALFORMED;
        file->detail = "its ELF header is invalid";
    }
}

void file_type_identify(struct arena *arena, const struct root *root, struct copy *file)
{
    size_t size = 0;
    const char *head = root_read(arena, root, file->path, HEAD_SIZE, &size);
    file->flaw = !head ? FLAW_UNREADABLE : size ? FLAW_NOT_ELF : FLAW_EMPTY;
    if (!head || !size)
        return;
    for (const struct signature *it = signatures; it < signatures + COUNT_OF(signatures); it++) {
        if (size >= it->size && memcmp(head, it->bytes, it->size) == 0) {
            file->flaw = it->flaw;
            file->detail = it->detail;
            return;
        }
    }
    if (text_starts(head, ELFMAG))
        identify_broken_elf(file, size);
    else if (strlen(head) == size)
        identify_text(arena, file, head, size);
}
