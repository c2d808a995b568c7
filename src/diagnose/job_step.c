/* The answers come through srun, so no folder has to be shared, and nothing is left behind. */
#include "diagnose/job_step.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/ranges.h"
#include "base/spawn.h"
#include "base/text.h"
#include "host/slurm.h"
#include "job/answers.h"
#include "job/merge_files.h"

enum { DEFAULT_PATIENCE_S = 30, STEPS_AT_ONCE = 16, MESSAGE_LIMIT = 200, GAPS_SHOWN = 10 };

struct job_steps {
    struct arena *arena;
    struct slurm_job job;
    const char *self;
    int64_t patience_ns, deadline_ns;
    struct answers answers;
    struct strings silent; /* the nodes that have yet to answer */
    const char *message;   /* srun's first, about one of those */
    bool is_late;
};

/* A failure or a slow node must not end the others' tasks, and --mem=0 takes no memory from the
 * job's own steps in releases whose --overlap shares only CPUs. */
static struct spawn step_on(const struct job_steps *steps, struct strings nodes)
{
    static const char *const fixed[] = {
        "srun",      "--overlap",    "--ntasks-per-node=1", "--cpus-per-task=1",
        "--mem=0",   "--gres=none",  "--cpu-bind=none",     "--mpi=none",
        "--chdir=/", "--export=ALL", "--job-name=cudiag",   "--kill-on-bad-exit=0",
        "--wait=0"};
    struct arena *arena = steps->arena;
    struct strings command = {0}, environment = slurm_client_environment(arena);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        vec_add(arena, &command, fixed[i]);
    vec_add(arena, &command, arena_printf(arena, "--jobid=%s", steps->job.id));
    vec_add(arena, &command, arena_printf(arena, "--nodelist=%s", ranges_of_hosts(arena, &nodes)));
    vec_add(arena, &command, arena_printf(arena, "--nodes=%zu", nodes.count));
    vec_add(arena, &command, arena_printf(arena, "--ntasks=%zu", nodes.count));
    vec_add(arena, &command, steps->self);
    vec_add(arena, &command, arena_printf(arena, "--job=%s", steps->job.id));
    vec_add(arena, &environment, JOB_STEP_VARIABLE "=1");
    return (struct spawn){strings_array(arena, &command),
                          .environment = strings_array(arena, &environment)};
}

static void take_answers(struct job_steps *steps, struct capture *step, const struct strings *nodes)
{
    struct arena *arena = steps->arena;
    struct map answered = {0};
    spawn_capture_end(arena, step, steps->deadline_ns);
    struct answers answers = answers_read(arena, step->text);
    vec_each (answer, &answers)
        if (map_mark(arena, &answered, answer->node))
            vec_add(arena, &steps->answers, *answer);
    vec_each (node, nodes) {
        if (map_get(&answered, *node))
            continue;
        vec_add(arena, &steps->silent, *node);
        steps->is_late |= step->is_late;
        if (!steps->message && *step->errors)
            steps->message = arena_strndup(arena, step->errors, strcspn(step->errors, "\n"));
    }
}

static bool ask_silent_nodes(struct job_steps *steps, struct error *error)
{
    const struct strings nodes = steps->silent;
    struct capture captures[STEPS_AT_ONCE];
    struct strings shares[STEPS_AT_ONCE];
    size_t count = 0, each = howmany(nodes.count, STEPS_AT_ONCE);
    steps->silent = (struct strings){0};
    steps->message = NULL;
    for (size_t first = 0; first < nodes.count; first += each, count++) {
        shares[count] = (struct strings){nodes.at + first, MIN(each, nodes.count - first), 0};
        if (!spawn_capture_begin(step_on(steps, shares[count]), &captures[count], error))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        take_answers(steps, &captures[i], &shares[i]);
    return true;
}

/* srun ends a whole step if one of its nodes is down. So there are several, and the nodes of one
 * that failed are asked again in smaller steps. */
static bool ask_all_nodes(struct job_steps *steps, struct error *error)
{
    steps->silent = steps->job.nodes;
    for (size_t asked = SIZE_MAX; asked > STEPS_AT_ONCE && steps->silent.count &&
                                  steps->silent.count < asked && !steps->is_late;) {
        asked = steps->silent.count;
        if (!ask_silent_nodes(steps, error))
            return false;
    }
    return true;
}

static const char *silence_words(struct job_steps *steps)
{
    struct arena *arena = steps->arena;
    return arena_printf(arena, "%s did not answer%s%s%s%s", ranges_of_hosts(arena, &steps->silent),
                        steps->is_late ? " within " : "",
                        steps->is_late ? text_duration(arena, steps->patience_ns) : "",
                        steps->message ? ": " : "",
                        steps->message ? text_shorten(arena, steps->message, MESSAGE_LIMIT) : "");
}

static bool merge_answers(struct session *session, const struct job_steps *steps,
                          struct error *error)
{
    struct arena *arena = session->arena;
    struct merge_options options = {session->options.redact, .is_whole_job = !steps->silent.count};
    struct strings paths = {0};
    bool any = false;
    AUTO_CLOSE int fd = memfd_create("cudiag", MFD_CLOEXEC);
    vec_each (answer, &steps->answers) {
        any |= *answer->records != 0;
        /* Ranks that were started over ssh are not found. */
        options.is_whole_job &= *answer->records && !answer->unseen.count;
        if (!file_write_all(fd, answer->records, strlen(answer->records)))
            return error_set(error, "cannot keep the answers of the job's nodes: %m");
    }
    if (!any)
        return error_set(error, "no program of job %s was found on its nodes",
                         session->options.job);
    vec_add(arena, &paths, arena_printf(arena, "/proc/self/fd/%d", fd));
    return merge_files(arena, &paths, options, &session->report, error);
}

static void add_gaps(struct job_steps *steps, struct strings *unseen)
{
    struct arena *arena = steps->arena;
    if (steps->silent.count)
        vec_add(arena, unseen, arena_printf(arena, "a part of the job: %s", silence_words(steps)));
    vec_each (answer, &steps->answers)
        vec_each (what, &answer->unseen)
            if (unseen->count < GAPS_SHOWN)
                vec_add(arena, unseen, arena_printf(arena, "on %s, %s", answer->node, *what));
}

bool job_step_run(struct session *session, struct error *error)
{
    const struct session_options *options = &session->options;
    struct job_steps steps = {
        session->arena, .self = file_link_target(session->arena, "/proc/self/exe"),
        .patience_ns = options->timeout_ns ? options->timeout_ns : DEFAULT_PATIENCE_S * NS_PER_S};
    if (!steps.self)
        return error_set(error, "--job needs /proc");
    steps.deadline_ns = clock_now_ns() + steps.patience_ns;
    if (!slurm_find_job(session->arena, options->job, steps.deadline_ns, &steps.job, error) ||
        !ask_all_nodes(&steps, error))
        return false;
    if (!merge_answers(session, &steps, error))
        return steps.silent.count &&
               error_set(error, "cannot look at job %s: %s", options->job, silence_words(&steps));
    add_gaps(&steps, &session->report.evidence.unseen);
    return true;
}
