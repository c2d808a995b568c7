/* compute-sanitizer and ncu suspend a process at its first CUDA call until they have attached to
 * it, and learn of processes only by a preloaded fork. The child of a static program would wait for
 * ever. So a dynamic program of ours does the fork and exits, and we adopt its child. */
#include "trace/starter.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "host/cuda_tool.h"
#include "model/starter_wire.h"

/* Whatever is preloaded runs in the starter too, and may hang there. */
enum { PATIENCE_MS = 30000 };

static char **starter_arguments(struct arena *arena, const struct starter_call *call, int reply)
{
    const char *own[STARTER_PROGRAM_ARGUMENTS] = {
        call->request->starter,
        [STARTER_REPLY] = arena_printf(arena, "%d", reply),
        [STARTER_GATE] = arena_printf(arena, "%d", call->gate[0]),
        [STARTER_EXEC_ERRORS] = arena_printf(arena, "%d", call->exec_errors),
        [STARTER_IS_TEXT] = call->is_text ? "1" : "0",
        [STARTER_PATH] = call->request->path};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        vec_add(arena, &words, own[i]);
    for (char *const *argument = call->request->argv; *argument; argument++)
        vec_add(arena, &words, *argument);
    return strings_array(arena, &words);
}

static _Noreturn void become_starter(const struct starter_call *call, char **argv, int reply)
{
    fcntl(reply, F_SETFD, 0);
    fcntl(call->gate[0], F_SETFD, 0);
    fcntl(call->exec_errors, F_SETFD, 0);
    if (call->prepare(call->context))
        execve(argv[0], argv, call->environment);
    _exit(1);
}

static pid_t read_reply(int reply, int64_t timeout_ns)
{
    bool hurried = timeout_ns && timeout_ns < PATIENCE_MS * NS_PER_MS;
    int patience_ms = hurried ? (int)(timeout_ns / NS_PER_MS) : PATIENCE_MS;
    pid_t pid;
    bool ready = poll(&(struct pollfd){.fd = reply, .events = POLLIN}, 1, patience_ms) > 0;
    return ready && read(reply, &pid, sizeof pid) == sizeof pid ? pid : 0;
}

pid_t starter_fork(const struct starter_call *call)
{
    SCRATCH_ARENA(scratch);
    int ends[2], was_subreaper = 0;
    if (!call->request->starter || pipe2(ends, O_CLOEXEC))
        return 0;
    AUTO_CLOSE int reply = ends[0];
    char **argv = starter_arguments(&scratch, call, ends[1]);
    prctl(PR_GET_CHILD_SUBREAPER, &was_subreaper);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t starter = fork(), pid = 0;
    if (starter == 0)
        become_starter(call, argv, ends[1]);
    close(ends[1]);
    if (starter > 0) {
        pid = read_reply(reply, call->request->timeout_ns);
        kill(starter, SIGKILL);
        waitpid(starter, NULL, 0);
    }
    prctl(PR_SET_CHILD_SUBREAPER, was_subreaper);
    if (pid)
        return pid;
    /* A process that the starter made, but never told us of, must not take the program's turn. */
    close(call->gate[0]);
    close(call->gate[1]);
    return pipe2(call->gate, O_CLOEXEC);
}

const char *starter_unseen(const struct trace_request *request, bool forked)
{
    SCRATCH_ARENA(scratch);
    struct strings environment = strings_of(&scratch, request->environment);
    if (!cuda_tool_is_preloaded(&environment))
        return NULL;
    if (!forked)
        return "the program, by compute-sanitizer or ncu: " STARTER_NAME
               " is missing or failed, so a CUDA call may wait for the tool for ever";
    return cuda_tool_ignores_children(&environment)
               ? "the program, by compute-sanitizer or ncu: to the tool it is a child of cudiag, "
                 "so give the tool --target-processes all"
               : NULL;
}
