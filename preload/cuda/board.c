/* Each process has a board of its own, from its first driver call on. */
#include <sys/resource.h>

#include "driver.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));

/* In a page that a forked child finds zeroed. A kernel before 4.14 cannot do that: the child is
 * then noticed at its cuInit or its first failure, and one of those comes first. */
static struct home {
    struct board *board;
    bool no_room;
} * home;

static struct board *create(struct board *stale)
{
    uint32_t offset;
    struct board *board = home->no_room ? NULL : log_reserve(WIRE_BOARD, sizeof *board, &offset);
    home->no_room = !board;
    if (board)
        board->pid = (int32_t)SYSCALL(getpid, 0);
    /* Of two threads that get here at once, one leaves its board blank. */
    if (!__sync_bool_compare_and_swap(&home->board, stale, board) && board)
        board->pid = 0;
    return home->board;
}

struct board *board_get(void)
{
    if (!home) {
        if (!map_once(&home, PAGE_BYTES))
            return NULL;
        wipe_on_fork(home);
    }
    return home->board ? home->board : create(NULL);
}

struct board *board_get_checked(void)
{
    struct board *board = board_get();
    return board && board->pid != SYSCALL(getpid, 0) ? create(board) : board;
}

/* Places are never given back, so a late thread takes that of one which is not in a call. */
struct board_thread *board_own_thread(struct board *board)
{
    uintptr_t self = thread_pointer();
    struct board_thread *choice = NULL;
    for (size_t tried = 0, start = hash_of(self); tried < BOARD_THREADS; tried++) {
        struct board_thread *thread = &board->threads[(start + tried) % BOARD_THREADS];
        if (thread->owner == self)
            return thread;
        if (!thread->owner && __sync_bool_compare_and_swap(&thread->owner, 0, self)) {
            choice = thread;
            break;
        }
        if (!choice || (choice->busy && !thread->busy))
            choice = thread;
    }
    choice->owner = self;
    choice->context = choice->polls = 0;
    return choice;
}

/* The callers are found later, from this copy, and only if the program fails. */
static void copy_stack(struct board_site *site, const struct driver_call *call)
{
    struct board_stack *stack = site->stack ? log_block(site->stack, sizeof *stack)
                                            : log_reserve(WIRE_BLOCK, sizeof *stack, &site->stack);
    if (!stack)
        return;
    stack->auditor = (uintptr_t)__ehdr_start;
    stack->start = driver_call_registers(call, stack->registers);
    /* A thread's stack ends at its control block. What lies beyond may be a device's memory. */
    size_t to_end = thread_pointer() - stack->start;
    stack->size =
        readable_bytes(stack->start, to_end < BOARD_STACK_BYTES ? to_end : BOARD_STACK_BYTES);
    memcpy(stack->bytes, (const void *)stack->start, stack->size);
}

void board_note_site(struct board_site *site, const struct watch *watch, bool with_stack)
{
    site->call = watch->entry->name;
    site->thread = (int32_t)SYSCALL(gettid, 0);
    site->time_ns = log_now_ns();
    site->caller = watch->call->caller;
    if (with_stack)
        copy_stack(site, watch->call);
}

/* A program may set these itself, so the environment that it started with does not tell. */
static void note_variables(struct board *board)
{
    static const char *const names[] = {"CUDA_LAUNCH_BLOCKING", "CUDA_FORCE_PTX_JIT",
                                        "CUDA_DISABLE_PTX_JIT", "CUDA_VISIBLE_DEVICES"};
    char *at = board->variables, *end = at + sizeof board->variables - 1;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = ((char *(*)(const char *))hooks_next(HOOK_getenv))(names[i]);
        if (!value || at >= end)
            continue;
        at = text_copy(at, end, names[i]);
        at = text_copy(at, end, "=");
        at = text_copy(at, end, value) + 1;
    }
}

static void note_surroundings(struct board *board)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSCALL(getrlimit, RLIMIT_AS, (long)&limit);
    board->address_limit = (int64_t)limit.rlim_cur;
    note_variables(board);
}

/* Every library calls cuInit and retains the context again. Only the first of each does work. */
static bool is_repeat(const struct watch *watch)
{
    const struct board *board = watch->board;
    if (watch->entry->role == ROLE_INIT)
        return board->setup_count > 0;
    return board->setup_count >= BOARD_SETUPS ||
           (watch->entry->role == ROLE_RETAIN_CONTEXT && board->setup_count > 1 &&
            board->gpu == (int32_t)watch_argument(watch, 1));
}

void board_note_setup(const struct watch *watch)
{
    struct board *board = watch->board;
    uint32_t index = is_repeat(watch) ? BOARD_SETUPS : __sync_fetch_and_add(&board->setup_count, 1);
    if (index >= BOARD_SETUPS)
        return;
    struct board_setup *setup = &board->setups[index];
    if (watch->entry->role == ROLE_INIT)
        note_surroundings(board);
    if (watch->entry->role == ROLE_RETAIN_CONTEXT)
        board->gpu = (int32_t)watch_argument(watch, 1);
    board_note_site(&setup->site, watch, watch->entry->role == ROLE_INIT);
    setup->end_ns = setup->site.time_ns;
    setup->site.time_ns = watch->start_ns;
    setup->result = watch->result;
}
