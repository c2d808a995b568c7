/* The probe meets the driver as the program did: the same library, environment and folder. */
#include "cli/cuda.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "cli/locate.h"
#include "gpu/probe.h"

static bool is_driver(const char *path)
{
    return text_starts(path_base(path), "libcuda.so");
}

static void find_use(struct process *process)
{
    struct cuda_use *cuda = &process->cuda;
    cuda->used = process->image.has_device_code;
    vec_each (object, &process->objects) {
        cuda->used |= is_driver(object->path) || text_starts(path_base(object->path), "libcudart");
        if (is_driver(object->path) && !cuda->libcuda)
            cuda->libcuda = object->path;
    }
    vec_each (call, &process->calls)
        cuda->used |= call->kind == CALL_DLOPEN && is_driver(call->text);
    const char *message = process->loading.loader_message;
    cuda->used |= message && strstr(message, "libcuda");
}

void cuda_examine(struct session *session, struct evidence *evidence)
{
    (void)session;
    vec_each (process, &evidence->processes)
        find_use(process);
}

/* A failed user of CUDA matters most, then one that got as far as the driver. */
static const struct process *process_to_imitate(const struct evidence *evidence)
{
    const struct process *best = NULL;
    int best_score = 0;
    vec_each (process, &evidence->processes) {
        int score = process->cuda.used *
                    (1 + (process->cuda.libcuda != NULL) + 2 * outcome_failed(&process->outcome));
        if (score > best_score) {
            best = process;
            best_score = score;
        }
    }
    return best;
}

static const char *reason_to_skip(const struct session *session, const struct evidence *evidence,
                                  bool used)
{
    int signal = evidence->outcome.signal;
    if (session->options.cuda == WHEN_NEVER)
        return "--cuda=never";
    if (evidence->mode == MODE_PROBE || session->options.cuda == WHEN_ALWAYS)
        return NULL;
    if (evidence->mode == MODE_NO_RUN || evidence->mode == MODE_ATTACH ||
        !evidence->processes.count)
        return "not asked for";
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP)
        return "the run was interrupted";
    return used ? NULL : "the program was not seen to use CUDA";
}

void cuda_probe(struct session *session, struct evidence *evidence)
{
    struct arena *arena = session->arena;
    const struct process *process = process_to_imitate(evidence);
    if ((evidence->probe.reason = reason_to_skip(session, evidence, process)))
        return;
    process = process ? process : evidence_top(evidence);
    struct probe_request request = {.program = locate_part(arena, "cuda", "cudiag-probe")};
    if (process && process->private_environment.count) {
        request.libcuda = process->cuda.libcuda;
        request.environment = strings_array(arena, &process->private_environment);
        request.directory = process->directory;
    }
    if (request.program)
        probe_run(arena, &request, &evidence->probe);
    else
        evidence->probe = (struct probe){
            .attempted = true, .reason = "cudiag-probe is missing from this installation"};
}
