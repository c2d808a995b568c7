/* Sums up the program headers. */
#include "elf/layout.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/root_file.h"

static struct layout read_layout(Elf *elf, const GElf_Ehdr *header)
{
    GElf_Phdr segment;
    uint64_t low = UINT64_MAX, high = 0;
    struct layout layout = {.machine = header->e_machine,
                            .bits = gelf_getclass(elf) == ELFCLASS32 ? 32 : 64,
                            .type = header->e_type,
                            .wants_executable_stack = true};
    for (int i = 0; i < header->e_phnum && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            low = MIN(low, segment.p_vaddr);
            high = MAX(high, segment.p_vaddr + segment.p_memsz);
            layout.writable_size += segment.p_flags & PF_W ? segment.p_memsz : 0;
        } else if (segment.p_type == PT_TLS) {
            layout.tls_size = segment.p_memsz;
        } else if (segment.p_type == PT_GNU_STACK) {
            layout.has_stack_note = true;
            layout.wants_executable_stack = segment.p_flags & PF_X;
        }
    }
    layout.span = high > low ? high - low : 0;
    return layout;
}

struct layout layout_of(const struct binary *binary)
{
    return read_layout(binary->elf, &binary->header);
}

bool layout_of_unmapped(const struct root *root, const char *path, struct layout *layout)
{
    GElf_Ehdr header;
    AUTO_CLOSE int fd = root_open(root, path);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF && gelf_getehdr(elf, &header);
    if (is_elf)
        *layout = read_layout(elf, &header);
    elf_end(elf);
    return is_elf;
}
