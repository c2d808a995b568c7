/* A worker writes it, so that no limit on memory or file size keeps the program from running. The
 * worker starts before the program and outlives a SIGKILL of cudiag. It is sent the libraries once
 * they are loaded, and predicts them only if none come: that takes as many calls as the loader's
 * own search. A failure to write shows at the end. */
#include "diagnose/start_record.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/uninterrupted.h"
#include "diagnose/launcher.h"
#include "diagnose/loading.h"
#include "host/node.h"
#include "host/variables.h"
#include "job/collect.h"
#include "report/json/mask/redact.h"

/* Loading from a busy file system takes many seconds, and to predict would add to its load. */
enum { LOADING_PATIENCE_MS = 30000, MESSAGE_LIMIT = 1 << 20 };

/* Stands for a build id that the auditor did not see. */
#define NOT_SEEN "?"

static void close_end(struct start_record *start, int end)
{
    file_close(&start->ends[end]);
    start->ends[end] = -1;
}

/* The script, the executable, and then each object's path and build id. */
static struct strings words_of(struct arena *arena, const struct process *process)
{
    struct strings words = {0};
    vec_add(arena, &words, process->script ? process->script : "");
    vec_add(arena, &words, process->path ? process->path : "");
    vec_each (object, &process->objects) {
        const char *id = object->identified ? "" : NOT_SEEN;
        if (object->opened_later || !object->path)
            continue;
        vec_add(arena, &words, object->path);
        vec_add(arena, &words, object->build_id ? object->build_id : id);
    }
    return words;
}

/* In one message, each word with its NUL. */
static void send_objects(void *context, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct start_record *start = context;
    struct strings words = words_of(&scratch, process);
    size_t size = 0;
    vec_each (word, &words)
        size += strlen(*word) + 1;
    char *message = arena_alloc(&scratch, size), *end = message;
    vec_each (word, &words)
        end = stpcpy(end, *word) + 1;
    if ((process->objects.count || process->image.kind == IMAGE_STATIC) && size < MESSAGE_LIMIT)
        send(start->ends[0], message, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    close_end(start, 0);
}

static struct strings receive(struct arena *arena, int socket)
{
    struct strings words = {0};
    if (socket < 0 || poll(&(struct pollfd){socket, POLLIN, 0}, 1, LOADING_PATIENCE_MS) <= 0)
        return words;
    char *message = arena_alloc(arena, MESSAGE_LIMIT);
    ssize_t size = recv(socket, message, MESSAGE_LIMIT - 1, MSG_DONTWAIT);
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(message + at) + 1)
        vec_add(arena, &words, message + at);
    return words;
}

static struct strings predict(void *context)
{
    struct session *session = context;
    struct process process = loading_unstarted(session);
    node_identify_objects(session->arena, &(struct processes){&process, 1, 0});
    return words_of(session->arena, &process);
}

static struct process started_process(struct session *session, int socket)
{
    struct arena *arena = session->arena;
    struct strings words = receive(arena, socket);
    struct process process = loading_as_invoked(session);
    if (!words.count)
        words = claims_ask(&session->searches,
                           CLAIM_QUESTION("prediction", process.path, process.directory,
                                          getenv("PATH"), getenv("LD_LIBRARY_PATH"),
                                          getenv("LD_PRELOAD"), getenv("GLIBC_TUNABLES")),
                           predict, session);
    if (words.count < 2)
        return process;
    process.script = *words.at[0] ? words.at[0] : NULL;
    process.path = words.at[1];
    for (size_t i = 2; i + 1 < words.count; i += 2) {
        bool seen = !text_equal(words.at[i + 1], NOT_SEEN);
        vec_add(arena, &process.objects,
                {.path = words.at[i],
                 .build_id = seen && *words.at[i + 1] ? words.at[i + 1] : NULL,
                 .identified = seen});
    }
    return process;
}

static bool write_record(const void *context)
{
    const struct start_record *start = context;
    struct session *session = start->session;
    struct arena *arena = session->arena;
    struct report report = {.evidence = session->report.evidence, .verdict_process = -1};
    report.evidence.host.time_ns = clock_wall_ns();
    node_describe(arena, &report.evidence.host);
    struct process process = started_process(session, start->ends[1]);
    process.environment = variables_safe_to_show(arena, &process.private_environment);
    vec_add(arena, &report.evidence.processes, process);
    node_identify_objects(arena, &report.evidence.processes);
    report = session->options.redact ? redact_report(arena, &report) : report;
    struct run_record record = collect_start_record(arena, &report);
    record.pid = start->pid;
    return collect_append(session->options.collect_folder, &record, NULL);
}

static void write_step(struct arena *arena, void *start)
{
    (void)arena;
    write_record(start);
}

static bool start_worker(struct start_record *start)
{
    static const struct worker_part whole = {
        .what = "", .stall_ms = 1000 * STALL_BEFORE_RUN_S, .result_mib = 1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, start->ends))
        return false;
    start->worker = (struct worker){.step = write_step,
                                    .arena = &start->arena,
                                    .state = start,
                                    .whole = &whole,
                                    .kept_fd = start->ends[1],
                                    .survives = true};
    bool started = worker_start(&start->worker);
    close_end(start, 1);
    if (!started)
        close_end(start, 0);
    return started;
}

void start_record_begin(struct start_record *start, struct session *session,
                        struct trace_request *request)
{
    *start = (struct start_record){session, getpid(), .ends = {-1, -1}};
    if (!session->is_rank || !session->options.collect_folder)
        return;
    session->searches = launcher_searches(session);
    if (start_worker(start))
        request->on_loaded = (struct load_callback){send_objects, start};
    else
        uninterrupted_run(write_record, start, STALL_BEFORE_RUN_S);
}

void start_record_finish(struct start_record *start)
{
    const struct evidence *evidence = &start->session->report.evidence;
    const struct process *first = evidence->processes.at;
    /* Of a program that the loader refused, these are the objects that it had mapped by then. */
    if (start->ends[0] >= 0 && evidence->processes.count && first->pid == evidence->pid)
        send_objects(start, first);
    close_end(start, 0);
    if (start->worker.pid)
        worker_await(&start->worker);
    arena_free(&start->arena);
}
