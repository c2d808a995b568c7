/* The auditor runs inside the program, from before libc is ready. It imports no function, and uses
 * no heap, no thread-local storage and no errno. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>

#include "model/last_words.h"
#include "model/process_state.h"
#include "model/wire.h"

#pragma GCC visibility push(hidden)

#include "stubs.h"

#define EXPORTED __attribute__((visibility("default")))
/* A system call leaves the caches cold, as does a framework between two calls of the driver. So
 * what runs at each is laid out in one piece. */
#define ON_EVERY_CALL __attribute__((hot, flatten))
#define RARELY_CALLED __attribute__((cold, noinline))

/* Every page size is a multiple. To change protections takes stack_page_size. */
enum { SMALLEST_PAGE = 4096 };

/* NOLINTNEXTLINE(readability-redundant-declaration): hidden, so that it needs no relocation */
extern ElfW(Dyn) _DYNAMIC[] __attribute__((visibility("hidden")));

/* The start of glibc's own link map, of which <link.h> shows the first fields only. It has had this
 * layout from 2.17 to 2.42; loader_knows checks it for each object. */
struct loaded {
    struct link_map map;
    void *real;
    long name_space;
    void *names;
    ElfW(Dyn) *info[DT_PREINIT_ARRAYSZ + 1];
};

/* bytes.c */
size_t text_length(const char *text);
size_t text_length_within(const char *text, size_t limit);
/* What follows `prefix` in `text`, or NULL. */
const char *text_after(const char *text, const char *prefix);
/* Copies what fits before `end`, adds a NUL, and returns the address of that. */
char *text_copy(char *to, const char *end, const char *text);
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
/* Zeroed memory that is never freed, or NULL. Not for two threads at once. */
void *pool_alloc(size_t size);
/* Points a null pointer at zeroed memory, from any thread. False if there is none to be had. */
bool map_once(void *pointer, size_t size);
/* Has a forked child find the page zeroed. False on a kernel before 4.14. */
bool wipe_on_fork(void *page);
/* How many of the `size` bytes at `address` can be read without a fault. */
size_t readable_bytes(uintptr_t address, size_t size);

static inline size_t hash_of(uintptr_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

/* loader.c */
struct loaded *loader_first_object(void);
#define EACH_OBJECT(object, first)                                                                 \
    for (struct loaded * (object) = (first); object;                                               \
         (object) = (struct loaded *)(object)->map.l_next)
struct loaded *loader_object_of(const ElfW(Dyn) *dynamic);
bool loader_knows(const struct loaded *object);
bool loader_is_vdso(const struct loaded *object);
ElfW(Dyn) *loader_entry(const struct loaded *object, long tag);
const void *loader_table(const struct loaded *object, long tag);
size_t loader_symbol_count(const struct loaded *object);
/* Every symbol that the library imports has a lower index. */
size_t loader_import_limit(const struct loaded *object);
bool loader_is_called(const struct loaded *object, const char *stem);
/* Where the link map holds this entry of the dynamic section, or NULL. */
ElfW(Dyn) **loader_info(struct loaded *object, long tag);
struct symbols {
    const ElfW(Sym) *table;
    const char *strings;
    const uint32_t *gnu_hash, *old_hash;
};
struct symbols loader_symbols(const struct loaded *object);
/* The object's definitions of a name, one for each version. Start with a null `previous`. */
const ElfW(Sym) *loader_next_symbol(const struct symbols *object, const char *name,
                                    const ElfW(Sym) *previous);
const ElfW(Sym) *loader_symbol(const struct loaded *object, const char *name);
/* The first definition in `first` or a later object. */
void *loader_lookup(struct loaded *first, const char *name);

/* The address of an IFUNC is that of its resolver. */
static inline bool loader_is_plain_function(const ElfW(Sym) *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

/* stack.c: the kernel's start-up block */
bool stack_find(void);
bool stack_is_main(uintptr_t address);
uintptr_t stack_auxiliary(uintptr_t type);
uintptr_t stack_page_size(void);
/* What follows "NAME=" in the first such variable, or NULL. */
const char *stack_variable(const char *prefix);
/* The path of the log, or NULL if cudiag did not start this program. */
const char *stack_log_path(void);
void stack_remove_our_variables(void);

/* log.c */
/* A descriptor that stands in place of the path stays open until the last module has it. */
bool log_open(const char *path, bool is_last_module);
bool log_is_open(void);
bool log_has_flag(enum wire_flag flag);
bool log_is_full(void);
void log_drop(void);
/* Takes the fields that the caller knows, and up to WIRE_TEXTS strings. */
void log_write(const struct wire_record *fields, const char *const texts[WIRE_TEXTS]);
#define LOG(...) log_write(&(struct wire_record){__VA_ARGS__}, NULL)
/* Adds `path` and, if that is relative, the working directory. */
void log_write_path(const struct wire_record *fields, const char *path);
/* A zeroed block that can be rewritten at will, and its offset in the log. NULL if it is full. */
void *log_reserve(size_t size, uint32_t *offset);
void *log_block(uint32_t offset, size_t size);
/* The block at `*offset`, which is reserved first if that is 0. */
void *log_block_once(uint32_t *offset, size_t size);
/* A zeroed block that the supervisor finds by the pid, and its entry. NULL if there is none. */
void *log_take_block(enum wire_block_kind kind, size_t size, int32_t pid,
                     struct wire_owner **taken);
int64_t log_now_ns(void);
/* From now on the time takes a system call. */
void log_avoid_vdso(void);

/* own_block.c */
void own_blocks_open(void);
/* The calling process's block of a kind, or NULL if there is no room for it. Do not keep the
 * address: after fork or vfork it is the parent's. */
void *own_block(enum wire_block_kind kind, size_t size);
/* NULL unless the process has taken it already. */
void *own_block_if_taken(enum wire_block_kind kind);
/* On a kernel before 4.14, a forked child has its parent's blocks until it calls this. */
void own_blocks_check_fork(void);
/* Whether this is a vfork child, whose memory is its parent's. */
bool own_blocks_in_vfork(void);
struct process_state *process_state_get(void);

/* calls/allocations.c */
extern struct wire_allocations allocations;
extern int *(*real_errno_location)(void);
int hooks_errno(void);
void allocations_before_call(void);
void allocations_after_call(void);

/* calls/results.c and calls/descriptors.c */
/* The symbol in a row of calls.def; NULL past the last. */
const char *calls_symbol(size_t index);
/* Before the call. */
bool calls_result_may_matter(size_t index, const struct call *call);
void calls_note_result(size_t index, const struct call *call, uintptr_t result);
/* A write to a descriptor has failed with this errno. It passes over those that are no failure. */
void failed_calls_note_write(const struct call *call, const char *name, int fd, int error);
void failed_calls_note_fclose(int fd, int error);

/* duplicates.c */
/* STREAM_FILE unless it is descriptor 1 or 2, or known to be a duplicate of one. */
enum stream duplicates_stream(int fd);
void duplicates_note_open(const char *path, int fd);
void duplicates_note_close(int fd);

/* output.c */
void output_note_close(int fd);
/* After a write to it: whether the descriptor is a file, and no pipe, socket or device. */
bool output_went_to_file(int fd);
bool output_can_read(const void *bytes, size_t size);
/* Has output_can_read ask the kernel again, for as much of the end of these as is ever kept. */
void output_doubt(const void *bytes, size_t size);
void output_add_to_stream(enum stream which, const char *bytes, size_t size, uintptr_t caller);
void output_add_to_file(int fd, const char *bytes, size_t size);

/* stdio.c */
extern struct output_buffer stdio_buffer;
void stdio_watch(void);
/* Before noting what the program did later: a write to either stream, or opening a file. */
void stdio_take_unflushed(void);

/* build_id.c */
/* Logs nothing if the object's notes cannot be found in memory. */
void build_id_log(const struct loaded *object);

/* markers.c */
void markers_watch(struct loaded *object, bool opened_later);
void markers_watch_new_objects(bool opened_later, void (*notice)(struct loaded *object));
/* Logs an object that is already initialised. False if it was known. */
bool markers_note_late(struct loaded *object);
void markers_withdraw(const struct loaded *object);
void markers_reached(int argc, char **argv, char **environment, unsigned slot);
void markers_log_constructor(const struct loaded *object, enum wire_constructor kind, size_t index,
                             uintptr_t address);

/* redirect.c */
/* The stub for the function at this address, or 0. */
typedef uintptr_t stub_finder(uintptr_t real, const char *name);
/* Has later lookups in the object find the stubs. False if they will not. */
bool redirect_definitions(struct loaded *object, stub_finder *stub_for);
/* Likewise for the references that the loader had bound before we started. */
void redirect_references(void);
/* Changes a word of the object's data, which may be in its RELRO segment. False if it cannot. */
bool redirect_word(const struct loaded *object, uintptr_t *word, uintptr_t value);

/* hook_table.c */
/* Whether failed calls and last words are being kept. */
extern bool calls_are_watched;
/* Starts to watch the object's functions, if it is a part of glibc. False if none is watched. */
bool hooks_notice(struct loaded *object);
/* Likewise for the functions of MPI that it defines. */
void hooks_notice_mpi(struct loaded *object);
stub_finder hooks_stub;
/* The function behind a stub; any other address as it is. */
uintptr_t hooks_unwrap(uintptr_t address);
/* glibc's own getenv, unwatched. */
const char *hooks_getenv(const char *name);
/* The calling thread's. */
int hooks_h_errno(void);
/* Returns where to jump. */
uintptr_t hooks_reached(struct call *call);

/* cuda/symbols.c and cuda/entries.c: the same for the CUDA driver and runtime */
void driver_notice(struct loaded *object);
stub_finder driver_stub;
uintptr_t driver_unwrap(uintptr_t address);

/* mpi.c */
void mpi_start(void);
void mpi_notice(struct loaded *object);
/* One more than the descriptor whose writes mpi_before_request must see, or 0. */
extern unsigned mpi_watched_socket;
/* It does not return if this write asks the launcher to abort the job. */
void mpi_before_request(const struct call *call);

/* request.c */
/* `kind` is WIRE_DETACH or WIRE_FILE_OPENED. */
void request_send(int kind, int value);

/* detach.c */
/* Asks not to be traced any more, if the object is a leak checker. */
void detach_notice(const struct loaded *object);

/* variables.c */
extern struct wire_variable_reads variable_reads[WIRE_VARIABLE_READERS];
void variables_note(const char *name, bool found, uintptr_t caller, int64_t time_ns);
void variables_forget(void);

/* Defines a wrapper that is one expression. */
#define WRAP_WITH(name, result)                                                                    \
    uintptr_t around_##name(struct call *call)                                                     \
    {                                                                                              \
        return result;                                                                             \
    }

/* hooks.c, or the file of their subject */
#define HOOK(name) void before_##name(struct call *call);
#define WRAPPER(name) uintptr_t around_##name(struct call *call);
#define REPLACEMENT(name) void *instead_##name(void);
#define OPTIONAL_HOOK HOOK
#define OPTIONAL_WRAPPER WRAPPER
#define MPI_HOOK HOOK
#define MPI_WRAPPER WRAPPER
#include "hooks.def"
#undef HOOK
#undef WRAPPER
#undef REPLACEMENT
#undef OPTIONAL_HOOK
#undef OPTIONAL_WRAPPER
#undef MPI_HOOK
#undef MPI_WRAPPER

#pragma GCC visibility pop
