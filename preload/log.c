/* Appends to the shared log. It takes no lock, so any thread, signal handler or fork may write. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include "auditor.h"

/* The log is mapped a little at first, so that it cannot tip a program over `ulimit -v`. Each
 * further window is twice as large; the older ones stay, as other threads may be using them. */
enum { FIRST_WINDOW = WIRE_FIRST_WINDOW, WINDOWS = 8 };
_Static_assert(FIRST_WINDOW << (WINDOWS - 1) == WIRE_CAPACITY, "the last window holds the log");

static char *windows[WINDOWS];
static struct wire_header *header;
static int (*read_clock)(clockid_t, struct timespec *);

/* Spares two system calls for each object and constructor on the first thread. The kernel wipes it
 * at fork. */
static struct first_thread {
    uintptr_t pointer;
    int32_t id;
} * first_thread;

static long descriptor_of(const char *path)
{
    if (*path == '/')
        return SYSCALL(openat, AT_FDCWD, (long)path, O_RDWR | O_CLOEXEC);
    long fd = 0;
    for (; *path && *path != ','; path++)
        fd = fd * 10 + (*path - '0');
    return fd;
}

bool log_open(const char *path, bool is_last_module)
{
    long fd = descriptor_of(path);
    if (fd < 0)
        return false;
    long mapped = SYSCALL(mmap, 0, FIRST_WINDOW, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (*path == '/' || is_last_module)
        SYSCALL(close, fd);
    for (; *path != '/' && *path; path++)
        if (*path == ',')
            SYSCALL(close, descriptor_of(path + 1));
    if (mapped < 0)
        return false;
    windows[0] = (char *)mapped;
    header = (struct wire_header *)mapped;
    if (map_once(&first_thread, SMALLEST_PAGE) && !wipe_on_fork(first_thread))
        first_thread = NULL;
    EACH_OBJECT (object, loader_first_object())
        if (loader_is_vdso(object))
            read_clock = loader_lookup(object, VDSO_CLOCK);
    return true;
}

bool log_is_open(void)
{
    return header != NULL;
}

bool log_has_flag(enum wire_flag flag)
{
    return header && header->flags & flag;
}

bool log_is_full(void)
{
    return !header || header->end + sizeof(struct wire_record) + WIRE_TEXT_LIMIT > header->capacity;
}

void log_drop(void)
{
    if (header)
        __atomic_fetch_add(&header->dropped, 1, __ATOMIC_RELAXED);
}

static char *window_reaching(size_t end)
{
    size_t i = 0;
    while (i < WINDOWS && (size_t)FIRST_WINDOW << i < end)
        i++;
    if (i == WINDOWS || end > header->capacity)
        return NULL;
    if (!windows[i]) {
        /* An old size of 0 maps the same file again, and needs no descriptor. */
        long mapped = SYSCALL(mremap, (long)windows[0], 0, FIRST_WINDOW << i, MREMAP_MAYMOVE);
        if (mapped > 0)
            windows[i] = (char *)mapped;
    }
    return windows[i];
}

static struct wire_record *claim(uint32_t size, uint32_t *place)
{
    for (;;) {
        uint32_t offset = __atomic_load_n(&header->end, __ATOMIC_ACQUIRE);
        char *window = window_reaching((size_t)offset + size);
        if (!window)
            return NULL;
        struct wire_record *record = (struct wire_record *)(window + offset);
        bool won = __sync_bool_compare_and_swap(&record->size, 0, size);
        /* Whoever claimed it may have died since, so everyone helps to move the end on. */
        uint32_t taken = won ? size : record->size;
        if (taken > WIRE_CAPACITY)
            return NULL;
        __sync_bool_compare_and_swap(&header->end, offset, offset + taken);
        *place = offset;
        if (won && offset >= __atomic_load_n(&header->freed, __ATOMIC_ACQUIRE))
            return record;
    }
}

int64_t log_now_ns(void)
{
    struct timespec now = {0};
    __typeof__(read_clock) from_vdso = __atomic_load_n(&read_clock, __ATOMIC_RELAXED);
    if (!from_vdso || from_vdso(CLOCK_MONOTONIC, &now))
        SYSCALL(clock_gettime, CLOCK_MONOTONIC, (long)&now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void log_avoid_vdso(void)
{
    read_clock = NULL;
}

/* A vfork child shares our memory and thread pointer, but loads no object. */
static void set_sender(struct wire_record *record, enum wire_kind kind)
{
    bool may_remember = first_thread && kind >= WIRE_OBJECT && kind <= WIRE_MAIN;
    if (may_remember && first_thread->pointer == thread_pointer()) {
        record->pid = record->thread = first_thread->id;
        return;
    }
    int32_t pid = (int32_t)SYSCALL(getpid, 0), thread = (int32_t)SYSCALL(gettid, 0);
    if (may_remember && pid == thread)
        *first_thread = (struct first_thread){thread_pointer(), pid};
    record->pid = pid;
    record->thread = thread;
}

static void finish(struct wire_record *record, enum wire_kind kind)
{
    set_sender(record, kind);
    record->time_ns = log_now_ns();
    __atomic_store_n(&record->kind, kind, __ATOMIC_RELEASE);
}

/* NULL, and counted as dropped, if there is no room. */
static struct wire_record *allocate(size_t size, uint32_t *offset)
{
    struct wire_record *record =
        header ? claim((size + WIRE_ALIGNMENT - 1) & -WIRE_ALIGNMENT, offset) : NULL;
    if (!record)
        log_drop();
    return record;
}

void *log_reserve(size_t size, uint32_t *offset)
{
    uint32_t start;
    struct wire_record *record = allocate(sizeof *record + size, &start);
    if (!record)
        return NULL;
    *offset = start + sizeof *record;
    __atomic_store_n(&record->kind, WIRE_BLOCK, __ATOMIC_RELEASE);
    return record->texts;
}

void *log_block(uint32_t offset, size_t size)
{
    char *window = window_reaching(offset + size);
    return window ? window + offset : NULL;
}

void *log_block_once(uint32_t *offset, size_t size)
{
    return *offset ? log_block(*offset, size) : log_reserve(size, offset);
}

/* Records come first: under `ulimit -f` the log is small. */
static bool has_room_for_block(size_t size)
{
    return header->end + size + header->capacity / 4 <= header->capacity;
}

void *log_take_block(enum wire_block_kind kind, size_t size, int32_t pid, struct wire_owner **taken)
{
    for (size_t i = 0; header && i < WIRE_OWNERS; i++) {
        struct wire_owner *owner = *taken = &header->owners[kind][i];
        if (owner->pid || !__sync_bool_compare_and_swap(&owner->pid, 0, pid))
            continue;
        void *block = owner->offset              ? log_block(owner->offset, size)
                      : has_room_for_block(size) ? log_reserve(size, &owner->offset)
                                                 : NULL;
        if (!block)
            owner->pid = 0;
        return block;
    }
    return NULL;
}

void log_write(const struct wire_record *fields, const char *const texts[WIRE_TEXTS])
{
    size_t lengths[WIRE_TEXTS] = {0}, count = 0, size = sizeof *fields;
    for (; texts && count < WIRE_TEXTS && texts[count]; count++) {
        size_t length = text_length(texts[count]);
        lengths[count] = length < WIRE_TEXT_LIMIT ? length : WIRE_TEXT_LIMIT - 1;
        size += lengths[count] + 1;
    }
    uint32_t offset;
    struct wire_record *record = allocate(size, &offset);
    if (!record)
        return;
    char *end = record->texts;
    for (size_t i = 0; i < count; end += lengths[i++] + 1)
        memcpy(end, texts[i], lengths[i]);
    record->detail = fields->detail;
    record->id = fields->id;
    record->a = fields->a;
    record->b = fields->b;
    finish(record, fields->kind);
}

void log_write_path(const struct wire_record *fields, const char *path)
{
    /* Small, because posix_spawn and exec get called on small stacks. */
    char folder[1024];
    bool relative = *path != '/' && SYSCALL(getcwd, (long)folder, sizeof folder) > 0;
    log_write(fields, (const char *[WIRE_TEXTS]){path, relative ? folder : NULL});
}
