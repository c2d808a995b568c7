/* Only the copying is done while the threads stand still; unwinding and naming come afterwards. */
#include "target/live/live.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "target/live/proc.h"

enum { HALT_MS = 300, STACK_COPY = 32 * 1024, AUXILIARY_LIMIT = 4096 };

struct copied_range {
    uint64_t start;
    size_t size;
    const char *bytes;
};

struct live {
    struct target *target;
    pid_t thread;
    int fd; /* of its memory */
    struct VEC(struct copied_range) copies;
    bool *halted; /* for each of the target's threads */
};

static bool read_page(void *context, uint64_t address, char *bytes)
{
    const struct live *live = context;
    vec_each (range, &live->copies)
        if (address >= range->start && address - range->start + MEMORY_PAGE <= range->size) {
            memcpy(bytes, range->bytes + (address - range->start), MEMORY_PAGE);
            return true;
        }
    return pread(live->fd, bytes, MEMORY_PAGE, (off_t)address) == MEMORY_PAGE;
}

static enum activity activity_of(char state)
{
    if (state == 'R')
        return ACTIVITY_RUNNING;
    return state == 'T' || state == 't' ? ACTIVITY_STOPPED : ACTIVITY_BLOCKED;
}

/* "ID (NAME) STATE", ten more fields, then the user and system times. */
static void read_thread(struct arena *arena, struct target_threads *threads, pid_t pid, pid_t id)
{
    SCRATCH_ARENA(scratch);
    const char *line = proc_text(&scratch, pid, arena_printf(&scratch, "task/%d/stat", id));
    const char *name = line ? strchr(line, '(') : NULL,
               *name_end = line ? strrchr(line, ')') : NULL;
    struct strings fields = text_split(&scratch, name_end, " ");
    if (!name || fields.count < 14 || *fields.at[1] == 'Z')
        return;
    int64_t ticks = strtoll(fields.at[12], NULL, 10) + strtoll(fields.at[13], NULL, 10);
    vec_add(arena, threads,
            {.id = id,
             .name = arena_strndup(arena, name + 1, name_end - name - 1),
             .activity = activity_of(*fields.at[1]),
             .cpu_ns = ticks * (NS_PER_S / sysconf(_SC_CLK_TCK))});
}

static struct target_threads list_threads(void *context, struct arena *arena)
{
    pid_t pid = ((const struct live *)context)->target->process->pid;
    struct target_threads threads = {0};
    struct numbers ids = file_list_numbers(arena, proc_path(arena, pid, "task"));
    vec_each (id, &ids)
        read_thread(arena, &threads, pid, *id);
    return threads;
}

static const char *find_file(void *context, struct arena *arena, const struct mapping *mapping)
{
    const struct live *live = context;
    struct stat ours;
    /* What it mapped before it changed its root may now lie outside. */
    if (!mapping_is_deleted(mapping))
        return live->target->memory->root && stat(mapping->name, &ours) == 0 &&
                       ours.st_dev == mapping->device && ours.st_ino == mapping->inode
                   ? mapping->name
                   : NULL;
    /* Anyone may open the deleted program, but only a privileged user its deleted libraries. */
    if (text_equal(mapping->name, proc_link(arena, live->thread, "exe")))
        return proc_path(arena, live->thread, "exe");
    return arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, live->thread,
                        mapping->start, mapping->end);
}

static void close_live(void *context)
{
    file_close(&((const struct live *)context)->fd);
}

static void add_mapping(struct memory *memory, char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return;
    mapping.end = strtoull(line + 1, &line, 16);
    strncpy(mapping.permissions, line + 1, sizeof mapping.permissions - 1);
    if (!(line = strchr(line + 1, ' ')))
        return;
    mapping.offset = strtoull(line, &line, 16);
    unsigned major = strtoul(line, &line, 16);
    if (*line != ':')
        return;
    mapping.device = makedev(major, strtoul(line + 1, &line, 16));
    mapping.inode = strtoull(line, &line, 10);
    mapping.name = line + strspn(line, " ");
    vec_add(&memory->arena, &memory->mappings, mapping);
}

static uint64_t find_loader(struct memory *memory, pid_t thread)
{
    size_t size = 0, word = memory->word_size;
    const char *pairs = file_read(&memory->arena, proc_path(&memory->arena, thread, "auxv"),
                                  AUXILIARY_LIMIT, &size);
    for (size_t at = 0; pairs && at + 2 * word <= size; at += 2 * word) {
        uint64_t type = 0, value = 0;
        memcpy(&type, pairs + at, word);
        memcpy(&value, pairs + at + word, word);
        if (type == AT_BASE)
            return value;
    }
    return 0;
}

struct target *live_open(struct arena *arena, struct process *process, pid_t thread,
                         const struct arch *arch)
{
    static const struct target_source source = {read_page, list_threads, find_file, close_live};
    struct target *target = target_create(arena, process, &source, sizeof(struct live), arch);
    struct memory *memory = target->memory;
    struct live *live = memory->context;
    live->target = target;
    if (!thread)
        thread = target_threads(target)->count ? target->threads.at[0].id : process->pid;
    live->thread = thread;
    live->fd = proc_open_memory(thread);
    memory->root = process->root = proc_root(arena, thread);
    for (char *rest = (char *)proc_text(&memory->arena, thread, "maps"); rest;)
        add_mapping(memory, strsep(&rest, "\n"));
    memory->loader_start = find_loader(memory, thread);
    return target;
}

bool live_is_readable(const struct target *target)
{
    const struct live *live = target->memory->context;
    return live->fd >= 0 && target->memory->mappings.count;
}

static void copy_stack(struct memory *memory, uint64_t pointer)
{
    struct live *live = memory->context;
    const struct mapping *mapping = memory_mapping(memory, pointer);
    uint64_t start = pointer & -(uint64_t)MEMORY_PAGE;
    size_t size = mapping ? MIN(STACK_COPY, mapping->end - start) : STACK_COPY;
    char *bytes = arena_alloc(&memory->arena, size);
    ssize_t got = pread(live->fd, bytes, size, (off_t)start);
    if (got > 0)
        vec_add(&memory->arena, &live->copies, {start, got, bytes});
}

/* A stop would cut such a call short. The thread is not moving, so /proc tells enough. */
static bool rests_in_transfer(struct target_thread *thread, const struct arch *arch)
{
    SCRATCH_ARENA(scratch);
    uint64_t words[9] = {0}; /* the number, six arguments, sp and pc */
    struct strings fields = text_split(&scratch, proc_text(&scratch, thread->id, "syscall"), " ");
    for (size_t i = 0; fields.count == COUNT_OF(words) && i < fields.count; i++)
        words[i] = strtoull(fields.at[i], NULL, 0);
    thread->registers = arch_registers_in_call(arch, words[0], words + 1, words[7], words[8]);
    return words[8] && arch_is_in_transfer(&thread->registers);
}

static bool await_halt(struct target_thread *thread, int64_t deadline_ns)
{
    if (!registers_await(thread->id, deadline_ns, &thread->registers))
        return false;
    /* Our own stop has made calls such as epoll_wait fail with EINTR. */
    struct registers restarting = thread->registers;
    if (arch_restart_interrupted_call(&restarting))
        registers_set(thread->id, &restarting);
    return true;
}

void live_halt(struct target *target, bool lives_on)
{
    struct live *live = target->memory->context;
    struct target_thread *threads = target_threads(target)->at;
    size_t count = target->threads.count;
    bool *halted = live->halted = arena_alloc(target->scratch, count);
    for (size_t i = 0; i < count; i++)
        threads[i].has_registers = lives_on && rests_in_transfer(&threads[i], target->memory->arch);
    for (size_t i = 0; i < count; i++)
        halted[i] =
            !threads[i].has_registers && ptrace(PTRACE_INTERRUPT, threads[i].id, NULL, NULL) == 0;
    int64_t deadline = clock_now_ns() + HALT_MS * NS_PER_MS;
    for (size_t i = 0; i < count; i++) {
        halted[i] = halted[i] && await_halt(&threads[i], deadline);
        threads[i].has_registers |= halted[i];
        if (threads[i].has_registers)
            copy_stack(target->memory, arch_sp(&threads[i].registers));
    }
}

void live_release(struct target *target)
{
    const struct live *live = target->memory->context;
    for (size_t i = 0; i < target->threads.count; i++) {
        pid_t id = target->threads.at[i].id;
        int status;
        /* It may have stopped for a signal before our request came. */
        bool signalled = live->halted[i] && waitpid(id, &status, __WALL | WNOHANG) > 0 &&
                         WIFSTOPPED(status) && !(status >> 16);
        ptrace(PTRACE_DETACH, id, NULL, signalled ? (long)WSTOPSIG(status) : 0L);
    }
}
