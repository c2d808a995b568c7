/* The moment of main, and the constructors of a program that was linked against glibc before 2.34.
 * Such a program runs them from its own code, whatever its link map says. */
#include <sys/mman.h>

#include "auditor.h"

/* Trampolines, each through the before_ function of its name. */
__attribute__((visibility("hidden"))) void program_main(void), program_old_init(void),
    program_old_constructor(void);

static void *real_main, *real_init;
static uintptr_t *array, *real_array;
static size_t array_count, array_next;

/* The pages of the constructor array that RELRO has made read-only. */
static bool protect_array(int protection)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)stack_auxiliary(AT_PHDR);
    for (size_t i = stack_auxiliary(AT_PHNUM); i--;) {
        uintptr_t start = loader_first_object()->map.l_addr + segments[i].p_vaddr;
        uintptr_t end = (start + segments[i].p_memsz) & -stack_page_size();
        start &= -stack_page_size();
        if (segments[i].p_type == PT_GNU_RELRO)
            return SYSCALL(mprotect, start, end - start, protection) == 0;
    }
    return true;
}

static bool array_is_in_data(void)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)stack_auxiliary(AT_PHDR);
    uintptr_t address = (uintptr_t)array - loader_first_object()->map.l_addr;
    for (size_t i = stack_auxiliary(AT_PHNUM); i--;)
        if (segments[i].p_type == PT_LOAD && address - segments[i].p_vaddr < segments[i].p_memsz)
            return segments[i].p_flags & PF_W;
    return false;
}

static void divert_array(const struct loaded *program)
{
    const ElfW(Dyn) *start = loader_entry(program, DT_INIT_ARRAY);
    const ElfW(Dyn) *size = loader_entry(program, DT_INIT_ARRAYSZ);
    if (!start || !size)
        return;
    array = (uintptr_t *)(program->map.l_addr + start->d_un.d_ptr);
    real_array = (uintptr_t *)SYSCALL(mmap, 0, size->d_un.d_val, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((long)real_array < 0 || !array_is_in_data() || !protect_array(PROT_READ | PROT_WRITE))
        return;
    for (array_count = 0; array_count < size->d_un.d_val / sizeof *array; array_count++) {
        real_array[array_count] = array[array_count];
        array[array_count] = (uintptr_t)program_old_constructor;
    }
    protect_array(PROT_READ);
}

static void restore_array(void)
{
    if (array_count && protect_array(PROT_READ | PROT_WRITE)) {
        memcpy(array, real_array, array_count * sizeof *array);
        protect_array(PROT_READ);
    }
}

/* The program's init function begins by calling DT_INIT. */
void *before_program_old_init(void)
{
    const struct loaded *program = loader_first_object();
    const ElfW(Dyn) *init = loader_entry(program, DT_INIT);
    divert_array(program);
    LOG(.kind = WIRE_INIT_BEGIN, .id = (uintptr_t)program);
    if (init)
        markers_log_constructor(program, WIRE_INIT, 0, program->map.l_addr + init->d_un.d_ptr);
    return real_init;
}

void *before_program_old_constructor(void)
{
    size_t index = array_next++ % array_count;
    markers_log_constructor(loader_first_object(), WIRE_INIT_ARRAY, index, real_array[index]);
    return (void *)real_array[index];
}

void *before_program_main(void)
{
    if (real_init)
        LOG(.kind = WIRE_INIT_END, .id = (uintptr_t)loader_first_object());
    restore_array();
    LOG(.kind = WIRE_MAIN, .a = (uintptr_t)real_main);
    if (log_has_flag(WIRE_STOP_AT_MAIN))
        SYSCALL(exit_group, 0);
    return real_main;
}

void before___libc_start_main(struct call *call)
{
    /* Once only: a profiler that wraps main may call it again. */
    if (!real_main) {
        real_main = (void *)call->arguments[0];
        real_init = (void *)call->arguments[3];
        call->arguments[0] = (uintptr_t)program_main;
        if (real_init) {
            markers_withdraw(loader_first_object());
            call->arguments[3] = (uintptr_t)program_old_init;
        }
    }
}
