/* The log is a memfd, so it leaves no file behind. The auditor opens it through /proc. */
#include "trace/log/log.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "model/cuda_state.h"
#include "model/nccl_state.h"
#include "model/process_state.h"

enum {
    RECORD_LIMIT = WIRE_RECORD_LIMIT,
    FREED_AT_ONCE = 64 * 1024, /* no less than a page */
    UNFINISHED_LIMIT = 64,
};

struct log {
    int fd, holders;
    uint32_t cursor;
    uint32_t spent; /* from here to the cursor, nothing is needed any more */
    /* Records that were claimed but not finished when we came by. */
    uint32_t unfinished[UNFINISHED_LIMIT];
    size_t unfinished_count;
};

/* `ulimit -f` applies to a memfd too. */
static uint32_t allowed_capacity(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) ? WIRE_CAPACITY : MIN(limit.rlim_cur, WIRE_CAPACITY);
}

static struct wire_header header_of(const struct log *log)
{
    struct wire_header header;
    return pread(log->fd, &header, sizeof header, 0) == sizeof header ? header
                                                                      : (struct wire_header){0};
}

/* Closes the file if it cannot be a log. */
static bool format(int fd, const struct wire_header *header)
{
    if (fd < 0)
        return false;
    bool done = ftruncate(fd, header->capacity) == 0 &&
                pwrite(fd, header, sizeof *header, 0) == sizeof *header;
    if (!done)
        close(fd);
    return done;
}

struct log *log_create(unsigned flags)
{
    struct wire_header header = {flags, allowed_capacity(), .end = sizeof header};
    int fd = header.capacity > sizeof header
                 ? (int)syscall(SYS_memfd_create, LOG_MEMFD_NAME, LOG_MEMFD_FLAGS)
                 : -1;
    if (!format(fd, &header))
        return NULL;
    struct log *log = must_have(calloc(1, sizeof *log));
    *log = (struct log){.fd = fd, .holders = 1, .cursor = sizeof header, .spent = sizeof header};
    return log;
}

bool log_move(struct log *log, const char *memfd)
{
    struct wire_header header = header_of(log);
    int fd = open(memfd, O_RDWR | O_CLOEXEC);
    if (!format(fd, &header))
        return false;
    close(log->fd);
    log->fd = fd;
    return true;
}

struct log *log_hold(struct log *log)
{
    if (log)
        log->holders++;
    return log;
}

void log_release(struct log *log)
{
    if (log && --log->holders == 0) {
        close(log->fd);
        free(log);
    }
}

struct strings log_variables(struct arena *arena, const struct log *log,
                             const struct strings *environment, const char *preload_module,
                             const char *audit_module)
{
    struct strings added = {0};
    if (audit_module)
        vec_add(arena, &added, arena_printf(arena, "LD_AUDIT=%s", audit_module));
    if (audit_module && preload_module)
        vec_add(arena, &added, "CUDIAG_PAIR=");
    if (preload_module) {
        /* The loader takes the last LD_PRELOAD, and getenv the first. The user's libraries stay
         * ahead of ours, where they expect to be. */
        const char *users = strings_last_value(environment, "LD_PRELOAD");
        vec_add(arena, &added,
                arena_printf(arena, "LD_PRELOAD=%s:%s", users ? users : "", preload_module));
    }
    vec_add(arena, &added,
            arena_printf(arena, WIRE_VARIABLE "%zu:/proc/%d/fd/%d", added.count + 1, getpid(),
                         log->fd));
    return added;
}

unsigned log_dropped(const struct log *log)
{
    return header_of(log).dropped;
}

static bool is_still_needed(const struct record *record)
{
    return record->fields.kind == WIRE_BLOCK || record->fields.kind == WIRE_UNFINISHED;
}

/* False if no whole record starts at `bytes`. */
static bool parse(const char *bytes, size_t available, struct record *record)
{
    if (available < sizeof record->fields)
        return false;
    memcpy(&record->fields, bytes, sizeof record->fields);
    size_t size = record->fields.size;
    bool is_passed_over = is_still_needed(record);
    if (size < sizeof record->fields || size % WIRE_ALIGNMENT ||
        size > (is_passed_over ? WIRE_CAPACITY : MIN(available, RECORD_LIMIT)))
        return false;
    const char *text = bytes + sizeof record->fields, *end = is_passed_over ? text : bytes + size;
    for (int i = 0; i < WIRE_TEXTS; i++) {
        const char *nul = memchr(text, 0, end - text);
        record->texts[i] = nul ? text : "";
        text = nul ? nul + 1 : end;
    }
    return true;
}

static size_t read_at(const struct log *log, char *buffer, size_t size, uint32_t offset)
{
    ssize_t got = pread(log->fd, buffer, size, offset);
    return got > 0 ? got : 0;
}

bool log_read_block(const struct log *log, uint32_t offset, void *block, size_t size)
{
    return offset && read_at(log, block, size, offset) == size;
}

static const struct wire_owner *find_owner(const struct wire_header *header,
                                           enum wire_block_kind kind, int pid)
{
    for (size_t i = 0; i < WIRE_OWNERS; i++)
        if (header->owners[kind][i].pid == pid && header->owners[kind][i].offset >= sizeof *header)
            return &header->owners[kind][i];
    return NULL;
}

bool log_read_own_block(const struct log *log, enum wire_block_kind kind, int pid, void *block,
                        size_t size)
{
    if (!log)
        return false;
    struct wire_header header = header_of(log);
    const struct wire_owner *owner = find_owner(&header, kind, pid);
    return owner && log_read_block(log, owner->offset, block, size);
}

const void *log_copy_own_block(struct arena *arena, const struct log *log,
                               enum wire_block_kind kind, int pid, size_t size)
{
    if (!log_read_own_block(log, kind, pid, &(char){0}, 1))
        return NULL;
    void *block = arena_alloc(arena, size);
    return log_read_own_block(log, kind, pid, block, size) ? block : NULL;
}

static bool zero(const struct log *log, uint32_t offset, size_t size)
{
    return fallocate(log->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, (off_t)size) == 0;
}

static bool set_word(const struct log *log, size_t offset, uint32_t value)
{
    return pwrite(log->fd, &value, sizeof value, (off_t)offset) == sizeof value;
}

void log_clear_flag(struct log *log, enum wire_flag flag)
{
    if (log)
        set_word(log, offsetof(struct wire_header, flags), header_of(log).flags & ~flag);
}

void log_free_blocks(struct log *log, int pid)
{
    static const size_t sizes[WIRE_BLOCK_KINDS] = {[WIRE_PROCESS_STATE] =
                                                       sizeof(struct process_state),
                                                   [WIRE_CUDA_STATE] = sizeof(struct cuda_state),
                                                   [WIRE_NCCL_STATE] = sizeof(struct nccl_state)};
    if (!log || log->holders == 1)
        return;
    struct wire_header header = header_of(log);
    for (int kind = 0; kind < WIRE_BLOCK_KINDS; kind++) {
        const struct wire_owner *owner = find_owner(&header, kind, pid);
        if (owner && zero(log, owner->offset, sizes[kind]))
            set_word(log, (const char *)&owner->pid - (const char *)&header, 0);
    }
}

/* A short run is spared the cost. A writer that has slept through this must not take the zeroes
 * for the end of the log. */
static void free_spent_records(struct log *log)
{
    if (log->cursor > WIRE_FIRST_WINDOW && log->cursor - log->spent >= FREED_AT_ONCE &&
        set_word(log, offsetof(struct wire_header, freed), log->cursor) &&
        zero(log, log->spent, log->cursor - log->spent))
        log->spent = log->cursor - log->cursor % getpagesize(); /* only whole pages are freed */
}

void log_read(struct log *log, void (*take)(const struct record *record, void *context),
              void *context)
{
    char buffer[RECORD_LIMIT];
    struct record record = {0};
    size_t waiting = log->unfinished_count;
    log->unfinished_count = 0;
    for (size_t i = 0; i < waiting; i++) {
        if (!parse(buffer, read_at(log, buffer, RECORD_LIMIT, log->unfinished[i]), &record))
            continue;
        if (record.fields.kind == WIRE_UNFINISHED)
            log->unfinished[log->unfinished_count++] = log->unfinished[i];
        else
            take(&record, context);
    }
    uint32_t claimed_end = header_of(log).end, end = MIN(claimed_end, WIRE_CAPACITY);
    for (size_t used = 1; used && log->cursor < end; log->cursor += used) {
        free_spent_records(log);
        size_t size = read_at(log, buffer, MIN(sizeof buffer, end - log->cursor), log->cursor);
        for (used = 0; used < size && parse(buffer + used, size - used, &record);
             used += record.fields.size) {
            if (is_still_needed(&record))
                log->spent = log->cursor + used + record.fields.size;
            record.most_to_follow = (end - log->cursor - used) / sizeof record.fields;
            if (record.fields.kind != WIRE_UNFINISHED)
                take(&record, context);
            else if (log->unfinished_count < UNFINISHED_LIMIT)
                log->unfinished[log->unfinished_count++] = log->cursor + used;
        }
    }
}
