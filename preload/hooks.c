/* What the auditor notes of the calls listed in hooks.def. */
#include <signal.h>
#include <sys/ptrace.h>

#include "auditor.h"

static void *next_functions[HOOK_COUNT];

void hooks_bind(struct loaded *self, ElfW(Sym) *own_symbols)
{
#define HOOK(name) #name,
#define WRAPPER HOOK
    static const char *const names[] = {
#include "hooks.def"
    };
    for (int hook = 0; hook < HOOK_COUNT; hook++) {
        next_functions[hook] = loader_lookup((struct loaded *)self->map.l_next, names[hook]);
        /* Before glibc 2.34, dlopen exists only once something has loaded libdl. */
        if (!next_functions[hook] && own_symbols)
            ((ElfW(Sym) *)loader_symbol(self, names[hook]))->st_value = 0;
    }
}

static void *nothing(void)
{
    return NULL;
}

/* A library's IFUNC resolver can call getenv before we start. libc has no environment then. */
void *hooks_next(enum hook hook)
{
    return next_functions[hook] ? next_functions[hook] : (void *)nothing;
}

void *before_dlopen(const struct call *call)
{
    const char *name = (const char *)call->arguments[0];
    if (name)
        log_write_path(&(struct wire_record){.kind = WIRE_DLOPEN,
                                             .a = call->caller,
                                             .b = (int)call->arguments[1]},
                       name);
    return hooks_next(HOOK_dlopen);
}

EXPORTED char *dlerror(void)
{
    char *message = ((char *(*)(void))hooks_next(HOOK_dlerror))();
    if (message)
        log_write(&(struct wire_record){.kind = WIRE_DLERROR,
                                        .a = (uintptr_t)__builtin_return_address(0)},
                  (const char *[WIRE_TEXTS]){message});
    return message;
}

EXPORTED char *getenv(const char *name)
{
    char *value = ((char *(*)(const char *))hooks_next(HOOK_getenv))(name);
    if (!value && name && next_functions[HOOK_getenv])
        variables_note_null(name);
    return value;
}

/* A failed exec causes no ptrace stop, so the attempt is all that cudiag can learn. */
static void *note_exec(enum hook hook, const struct call *call, bool searches, bool spawns)
{
    const char *path = (const char *)call->arguments[spawns];
    /* A bad pointer must still give EFAULT. */
    if (readable_bytes((uintptr_t)path, 1))
        log_write_path(
            &(struct wire_record){
                .kind = WIRE_EXEC, .detail = spawns, .a = call->caller, .b = searches},
            path);
    return hooks_next(hook);
}

#define EXEC_HOOK(name, searches, spawns)                                                          \
    void *before_##name(const struct call *call)                                                   \
    {                                                                                              \
        return note_exec(HOOK_##name, call, searches, spawns);                                     \
    }

EXEC_HOOK(execve, false, false)
EXEC_HOOK(execv, false, false)
EXEC_HOOK(execl, false, false)
EXEC_HOOK(execle, false, false)
EXEC_HOOK(execvp, true, false)
EXEC_HOOK(execvpe, true, false)
EXEC_HOOK(execlp, true, false)
EXEC_HOOK(posix_spawn, false, true)
EXEC_HOOK(posix_spawnp, true, true)

/* SIGURG does nothing by default, should the supervisor be gone already. */
static void ask_for_detach(void)
{
    siginfo_t request = {.si_signo = SIGURG, .si_code = SI_QUEUE, .si_errno = WIRE_DETACH};
    uint64_t urgent = 1 << (SIGURG - 1), mask = 0;
    SYSCALL(rt_sigprocmask, SIG_UNBLOCK, (long)&urgent, (long)&mask, sizeof mask);
    SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid, 0), SYSCALL(gettid, 0), SIGURG, (long)&request);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}

/* A thread has one tracer only. Licence checks use this call to look for one. */
void *before_ptrace(const struct call *call)
{
    if ((int)call->arguments[0] == PTRACE_TRACEME && log_has_flag(WIRE_TRACED))
        ask_for_detach();
    return hooks_next(HOOK_ptrace);
}
