/* A third source of a target, built on target/source.h alone: a dump that, like a core file, holds
 * the registers and the data of a crashed program but not its code.
 *
 *   dump-source save DUMP PROGRAM   runs it to its first signal, saves it and kills it
 *   dump-source read DUMP [ROOT]    prints what src/target and src/crash make of that */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "crash/crash.h"
#include "crash/startup.h"
#include "target/live/live.h"
#include "target/live/proc.h"
#include "target/module_list.h"
#include "target/threads.h"

struct header {
    pid_t pid;
    int bits;
    uint64_t loader_start;
    siginfo_t signal;
    struct registers registers;
    char program[PATH_MAX];
};

/* `size` bytes of memory follow it. */
struct saved_mapping {
    struct mapping mapping;
    char name[PATH_MAX];
    size_t size;
};

struct saved_range {
    uint64_t start, size;
    const char *bytes;
};

struct dump {
    struct header header;
    struct VEC(struct saved_range) ranges;
};

static void save_mapping(FILE *file, struct memory *memory, const struct mapping *mapping)
{
    struct saved_mapping saved = {.mapping = *mapping};
    size_t size =
        mapping->inode && mapping->permissions[2] == 'x' ? 0 : mapping->end - mapping->start;
    char *bytes = arena_alloc(&memory->arena, size);
    saved.size = memory_read(memory, mapping->start, bytes, size);
    snprintf(saved.name, sizeof saved.name, "%s", mapping->name);
    fwrite(&saved, sizeof saved, 1, file);
    fwrite(bytes, 1, saved.size, file);
}

static bool run_to_signal(const char *program, struct header *header)
{
    int status;
    if (!(header->pid = fork())) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        _exit(execl(program, program, (char *)NULL));
    }
    return waitpid(header->pid, &status, 0) > 0 &&
           ptrace(PTRACE_SETOPTIONS, header->pid, NULL, (long)PTRACE_O_EXITKILL) == 0 &&
           ptrace(PTRACE_CONT, header->pid, NULL, NULL) == 0 &&
           waitpid(header->pid, &status, 0) > 0 &&
           ptrace(PTRACE_GETSIGINFO, header->pid, NULL, &header->signal) == 0 &&
           registers_get(header->pid, &header->registers);
}

static bool save(struct arena *arena, FILE *file, const char *program)
{
    struct header header = {0};
    if (!run_to_signal(program, &header))
        return false;
    struct process process = {.pid = header.pid};
    struct live live = {.thread = header.pid, .memory = proc_open_memory(header.pid)};
    AUTO_TARGET(target) = live_open(arena, &process, &live, arch_of(&header.registers));
    header.bits = target->memory->arch->bits;
    header.loader_start = target->memory->loader_start;
    snprintf(header.program, sizeof header.program, "%s", program);
    fwrite(&header, sizeof header, 1, file);
    vec_each (mapping, &target->memory->mappings)
        save_mapping(file, target->memory, mapping);
    return kill(header.pid, SIGKILL) == 0 && waitpid(header.pid, NULL, 0) > 0;
}

static bool read_page(void *context, uint64_t address, char *bytes)
{
    vec_each (range, &((const struct dump *)context)->ranges)
        if (address - range->start < range->size) {
            memcpy(bytes, range->bytes + (address - range->start), MEMORY_PAGE);
            return true;
        }
    return false;
}

static struct target_threads list_threads(void *context, struct arena *arena)
{
    const struct header *header = &((const struct dump *)context)->header;
    struct target_threads threads = {0};
    vec_add(arena, &threads,
            {header->pid, "dumped", .has_registers = true, .registers = header->registers});
    return threads;
}

static struct target *open_dump(struct arena *arena, struct process *process, FILE *file,
                                const struct header *header)
{
    static const struct target_source source = {.read_page = read_page,
                                                .list_threads = list_threads};
    struct target *target =
        target_create(arena, process, &source, sizeof(struct dump), arch_running(header->bits));
    struct dump *dump = target->memory->context;
    dump->header = *header;
    target->memory->loader_start = header->loader_start;
    for (struct saved_mapping saved; fread(&saved, sizeof saved, 1, file);) {
        char *bytes = arena_alloc(target->scratch, saved.size);
        saved.mapping.name = arena_strdup(target->scratch, saved.name);
        vec_add(target->scratch, &target->memory->mappings, saved.mapping);
        vec_add(target->scratch, &dump->ranges,
                {saved.mapping.start, fread(bytes, 1, saved.size, file), bytes});
    }
    return target;
}

static void print(struct arena *arena, const struct process *process)
{
    vec_each (object, &process->objects)
        printf("object %s\n", path_base(object->path));
    vec_each (frame, &process->backtrace)
        printf("frame %s\n", frame_words(arena, frame));
    if (process->culprit.known)
        printf("constructor %s\n", constructor_words(arena, &process->culprit.constructor));
    if (process->crash.early_use.variable)
        printf("%s is set by %s\n", process->crash.early_use.variable,
               process->crash.early_use.constructor);
    if (process->crash.exception.what)
        printf("thrown %s: %s\n", process->crash.exception.type, process->crash.exception.what);
}

static bool examine(struct arena *arena, FILE *file, const char *folder)
{
    struct header header;
    if (!fread(&header, sizeof header, 1, file))
        return false;
    header.registers.arch = arch_running(header.bits); /* the saved pointer was another process's */
    struct root root = {.folder = folder};
    struct process process = {
        .pid = header.pid,
        .path = header.program,
        .root = folder ? &root : NULL,
        .fault = {header.signal.si_signo, header.signal.si_code, (uintptr_t)header.signal.si_addr,
                  .sender = header.signal.si_code > 0 ? SENDER_KERNEL : SENDER_SELF}};
    AUTO_TARGET(target) = open_dump(arena, &process, file, &header);
    module_list_read(target);
    threads_describe(target, &(struct sample){0});
    process.backtrace = process.snapshot.threads.at[0].backtrace;
    struct startup startup = startup_examine(target, &process.backtrace);
    process.outcome.stage = startup.stage;
    process.culprit = startup.culprit;
    crash_examine(target, header.pid, &header.registers);
    print(arena, &process);
    return true;
}

int main(int argc, char **argv)
{
    SCRATCH_ARENA(arena);
    bool saves = argc == 4 && text_equal(argv[1], "save");
    FILE *file = argc >= 3 ? fopen(argv[2], saves ? "we" : "re") : NULL;
    if (!file)
        return 2;
    bool done = saves ? save(&arena, file, argv[3]) : examine(&arena, file, argv[3]);
    return fclose(file) != 0 || !done;
}
