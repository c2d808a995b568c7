/* Logs an object's build id from its mapped notes, which spares a shared file system the calls that
 * reading each library of each rank would take. */
#include "auditor.h"

enum { LONGEST_ID = 64 };

struct segments {
    const ElfW(Phdr) *at;
    size_t count;
};

static bool is_readable(const void *bytes, size_t size)
{
    return readable_bytes((uintptr_t)bytes, size) == size;
}

/* None if a library's ELF header is not at its load address. */
static struct segments segments_of(const struct loaded *object)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)object->map.l_addr;
    if (!object->map.l_prev && !*object->map.l_name)
        return (struct segments){(const ElfW(Phdr) *)stack_auxiliary(AT_PHDR),
                                 stack_auxiliary(AT_PHNUM)};
    if (!is_readable(header, sizeof *header) || !text_after((const char *)header->e_ident, ELFMAG))
        return (struct segments){0};
    return (struct segments){(const ElfW(Phdr) *)(object->map.l_addr + header->e_phoff),
                             header->e_phnum};
}

static bool are_its_own(const struct loaded *object, struct segments segments)
{
    if (!is_readable(segments.at, segments.count * sizeof *segments.at))
        return false;
    for (size_t i = 0; i < segments.count; i++)
        if (segments.at[i].p_type == PT_DYNAMIC)
            return object->map.l_addr + segments.at[i].p_vaddr == (uintptr_t)object->map.l_ld;
    return false;
}

static void write_hex(char *text, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 15];
    }
}

/* False if the notes cannot be read. */
static bool find_in_notes(const struct loaded *object, const ElfW(Phdr) *segment, char *text)
{
    const unsigned char *notes = (const unsigned char *)(object->map.l_addr + segment->p_vaddr);
    size_t size = segment->p_filesz, alignment = segment->p_align == 8 ? 8 : 4;
    if (!is_readable(notes, size))
        return false;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        const char *name = (const char *)notes + at + sizeof note;
        size_t id = roundup(at + sizeof note + note.n_namesz, alignment);
        if (id + note.n_descsz <= size && note.n_type == NT_GNU_BUILD_ID &&
            note.n_namesz == sizeof ELF_NOTE_GNU && text_after(name, ELF_NOTE_GNU)) {
            write_hex(text, notes + id, MIN(note.n_descsz, LONGEST_ID));
            return note.n_descsz <= LONGEST_ID;
        }
        at = roundup(id + note.n_descsz, alignment);
    }
    return true;
}

void build_id_log(const struct loaded *object)
{
    char text[2 * LONGEST_ID + 1] = "";
    struct segments segments = segments_of(object);
    if (!are_its_own(object, segments))
        return;
    for (size_t i = 0; i < segments.count && !*text; i++)
        if (segments.at[i].p_type == PT_NOTE && !find_in_notes(object, &segments.at[i], text))
            return;
    log_write(&(struct wire_record){.kind = WIRE_BUILD_ID, .id = (uintptr_t)object},
              (const char *[WIRE_TEXTS]){text});
}
