/* Stands between the search, which knows only numbers, and the runs. A run may show that a variable
 * must stay, or that the failure can take longer; the search then begins again, and the results
 * that still hold are not asked for twice. */
#include "diagnose/bisect/bisect.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "diagnose/bisect/answer.h"
#include "diagnose/bisect/change_set.h"
#include "diagnose/bisect/suspects.h"
#include "diagnose/bisect/trial.h"
#include "diagnose/bisect/untested.h"
#include "diagnose/rerun_notice.h"
#include "model/known_object.h"
#include "rules/judge.h"

enum { MOST_RUNS = 100 };
/* A file's time is that of the last tick. */
enum { TICK_MS = 10 };

struct known_run {
    enum experiment_result result;
    struct numbers blamed;
};

struct bisector {
    struct session *session;
    struct bisection *bisection;
    struct setting_changes changes;
    struct baseline baseline;
    struct map known_runs;   /* by their changes */
    struct map other_causes; /* the keys of other failures */
    bool must_restart;
};

static volatile sig_atomic_t is_interrupted;

bool bisect_prepare(struct session *session, struct good_settings **good, struct error *error)
{
    struct arena *arena = session->arena;
    const struct rank *rank = &session->report.evidence.rank;
    const struct strings own = strings_of(arena, environ);
    if (rank->launcher && rank->size != 1)
        return error_set(
            error,
            "--bisect cannot rerun one rank of many (this is rank %d under %s); put it "
            "before the launcher: cudiag --bisect mpirun ...",
            rank->number, rank->launcher);
    if (session->options.good_path && !good_load(arena, session->options.good_path, &own,
                                                 *good = arena_alloc(arena, sizeof **good), error))
        return false;
    session->request.accesses = arena_alloc(arena, sizeof *session->request.accesses);
    if (!session->options.quiet)
        rerun_notice_bisect(session, MOST_RUNS);
    return true;
}

static bool stop(struct bisector *it, enum bisection_state state, const char *reason)
{
    it->bisection->state = state;
    it->bisection->reason = reason;
    return false;
}

/* What a worker learns from a run. */
struct lesson {
    struct setting_changes changes;
    const struct report *report;
    const struct accesses *accesses;
    int64_t start_ns;
    bool is_first, is_other, guesses;
    struct numbers made, blamed;
};

static void learn_step(struct arena *arena, void *state)
{
    struct lesson *lesson = state;
    if (lesson->is_first) {
        untested_choose(arena, &lesson->changes);
        suspects_rank(&lesson->changes, lesson->report, lesson->accesses);
    }
    untested_learn(arena, &lesson->changes, lesson->accesses,
                   lesson->start_ns - TICK_MS * NS_PER_MS);
    if (lesson->is_other)
        lesson->blamed = suspects_blamed(arena, &lesson->changes, &lesson->made, lesson->report,
                                         lesson->guesses);
}

static bool learn(struct bisector *it, struct lesson *lesson)
{
    static const struct worker_part whole = {.what = "which variables must stay"};
    struct worker worker = {
        .step = learn_step, .state = lesson, .state_size = sizeof *lesson, .whole = &whole};
    lesson->changes = it->changes;
    session_run_worker(it->session, &(struct evidence){0}, &worker);
    it->changes = lesson->changes;
    return !worker.trouble ||
           stop(it, BISECTION_STOPPED,
                arena_printf(it->session->arena, "it could not tell which variables must stay: %s",
                             worker.trouble));
}

static bool may_run(struct bisector *it)
{
    struct arena *arena = it->session->arena;
    const char *consumed = inputs_consumed(arena, &it->session->inputs);
    if (is_interrupted)
        return stop(it, BISECTION_STOPPED, "it was interrupted");
    if (consumed)
        return stop(it, BISECTION_REFUSED,
                    arena_printf(arena,
                                 "the program %s, and that cannot be given to it again. Save the "
                                 "input in a file, and redirect from that or from /dev/null",
                                 consumed));
    return it->session->report.evidence.experiments.count < MOST_RUNS ||
           stop(it, BISECTION_STOPPED,
                arena_printf(arena, "it had reached its limit of %d runs", MOST_RUNS));
}

static void record(struct bisector *it, const char *change, const struct trial *trial)
{
    const char *cut_short = trial->report.evidence.interrupted ? "was interrupted"
                            : trial->limits.met_script
                                ? "was ended before a script that expands a changed variable"
                                : NULL;
    rerun_notice_result(it->session,
                        rerun_record(it->session, change, cut_short ? RESULT_OTHER : trial->result,
                                     &trial->failure, cut_short ? cut_short : trial->ending));
    it->bisection->was_ended = trial->ending != NULL;
}

/* False if it has no result. */
static bool run_trial(struct bisector *it, const struct numbers *made, bool is_last,
                      struct trial *trial)
{
    struct error error;
    const struct remedy remedy = change_set_remedy(&trial->arena, &it->changes, made);
    const char *change = change_set_words(&trial->arena, &it->changes, made);
    if (!may_run(it))
        return false;
    rerun_notice_trial(it->session, change);
    if (!trial_run(it->session, &it->baseline, &remedy, is_last, trial, &error))
        return stop(it, BISECTION_STOPPED, arena_strdup(it->session->arena, error.text));
    if (!made->count)
        it->must_restart |= trial_calibrate(&it->baseline, trial,
                                            it->session->report.evidence.experiments.count == 1);
    record(it, change, trial);
    is_interrupted |= trial->report.evidence.interrupted;
    return !trial->report.evidence.interrupted || may_run(it);
}

static void note_effects(struct setting_changes *changes, const struct numbers *made,
                         const struct trial *trial)
{
    const struct report *report = &trial->report;
    const struct process *failed = report_verdict_process(report);
    vec_each (index, made) {
        struct setting_change *change = &changes->all.at[*index];
        change->blocks |= made->count == 1 && trial->result == RESULT_OTHER && trial->ending;
        change->was_made_past |= trial->result == RESULT_GOT_PAST;
        change->is_undone |= failed && trial->result == RESULT_SAME &&
                             change_is_undone_in(change, &failed->private_environment);
    }
}

static bool take_trial(struct bisector *it, const struct numbers *made, const struct trial *trial,
                       int64_t start_ns, struct known_run *known)
{
    struct arena *arena = it->session->arena;
    bool is_other = trial->result == RESULT_OTHER && trial->failure.key && !trial->ending;
    struct lesson lesson = {
        .report = &trial->report,
        .accesses = &trial->accesses,
        .start_ns = start_ns,
        .is_other = is_other,
        /* A guess that led to the same failure again was wrong. */
        .guesses =
            is_other && map_mark(arena, &it->other_causes, arena_strdup(arena, trial->failure.key)),
        .made = *made};
    size_t lists_kept = it->changes.never_empty.list.count;
    if (!learn(it, &lesson))
        return false;
    *known = (struct known_run){trial->result, lesson.blamed};
    note_effects(&it->changes, made, trial);
    if (it->must_restart || trial_extend_baseline(&it->baseline, trial)) {
        it->known_runs = (struct map){0};
        it->must_restart = true;
    }
    it->must_restart |= trial->limits.met_script && lists_kept < it->changes.never_empty.list.count;
    vec_each (index, made)
        it->must_restart |= it->changes.all.at[*index].untested != NULL;
    return !it->must_restart;
}

static bool run_changes(void *context, const struct numbers *chosen, enum purpose purpose,
                        enum experiment_result *result, struct numbers *blamed)
{
    struct bisector *it = context;
    struct arena *arena = it->session->arena;
    SCRATCH_ARENA(scratch);
    const struct numbers made = change_set_allowed(&scratch, &it->changes, chosen);
    const char *key =
        text_hex(&scratch, (const unsigned char *)made.at, made.count * sizeof *made.at, "");
    struct known_run *known = purpose == PURPOSE_SEARCH ? map_get(&it->known_runs, key) : NULL;
    if (!known) {
        struct trial trial = {0};
        int64_t start_ns = clock_wall_ns();
        known = arena_alloc(arena, sizeof *known);
        bool has_result = run_trial(it, &made, purpose == PURPOSE_LAST, &trial) &&
                          take_trial(it, &made, &trial, start_ns, known);
        arena_free(&trial.arena);
        if (!has_result)
            return false;
        *map_place(arena, &it->known_runs, arena_strdup(arena, key)) = known;
    }
    *result = known->result;
    *blamed = known->blamed;
    return true;
}

static bool fails_again(struct bisector *it)
{
    struct arena *arena = it->session->arena;
    struct trial trial = {0};
    bool is_same = run_trial(it, &(struct numbers){0}, !it->baseline.timeout_ns, &trial) &&
                   (trial.result == RESULT_SAME || stop(it, BISECTION_UNSTEADY, NULL));
    if (is_same)
        trial_become_baseline(arena, &it->baseline, &trial);
    arena_free(&trial.arena);
    return is_same;
}

static void search_changes(struct bisector *it, struct search *search)
{
    struct arena *arena = it->session->arena;
    enum tier *tiers = arena_alloc(search->arena, it->changes.all.count * sizeof *tiers);
    enum bisection_state state;
    do {
        it->must_restart = false;
        for (size_t i = 0; i < it->changes.all.count; i++)
            tiers[i] = it->changes.all.at[i].tier;
        *search = (struct search){.arena = search->arena,
                                  .tiers = tiers,
                                  .count = it->changes.all.count,
                                  .runs = &it->session->report.evidence.experiments.count,
                                  .run = run_changes,
                                  .context = it};
        state = search_run(search);
    } while (it->must_restart);
    it->bisection->state = it->bisection->state ? it->bisection->state : state;
    search->sufficient = change_set_allowed(arena, &it->changes, &search->sufficient);
}

static const char *obstacle_of(const struct evidence *evidence)
{
    const struct process *top = evidence_top(evidence);
    if (top && !top->traced && known_object_is(top->path, KNOWN_SHELL))
        return "the script could not be watched, so nothing tells which variables it needs";
    return NULL;
}

static void note_interrupt(int signal)
{
    is_interrupted = signal;
}

/* For the time between two runs. One that is ignored must stay so for the program. */
static void catch_interrupts(sighandler_t handler)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signal(signals[i], handler) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

void bisect(struct session *session, const struct good_settings *good)
{
    struct arena *arena = session->arena;
    struct report *report = &session->report;
    struct evidence *evidence = &report->evidence;
    const struct accesses *accesses = session->request.accesses;
    session->request.accesses = NULL;
    if (!outcome_failed(&evidence->outcome))
        return;
    SCRATCH_ARENA(scratch);
    const struct strings environment = strings_of(arena, environ);
    struct search search = {.arena = &scratch};
    struct bisector it = {session, &evidence->bisection, changes_list(arena, &environment, good),
                          .baseline = {rerun_failure(arena, report),
                                       .timeout_ns = evidence->outcome.ending == ENDING_TIMEOUT
                                                         ? session->options.timeout_ns
                                                         : 0}};
    const char *obstacle = obstacle_of(evidence);
    is_interrupted = evidence->interrupted;
    catch_interrupts(note_interrupt);
    rerun_record(session, NO_CHANGE, RESULT_SAME, &it.baseline.failure, NULL);
    if (session->options.quiet)
        rerun_notice_bisect(session, MOST_RUNS);
    if (obstacle)
        stop(&it, BISECTION_REFUSED, obstacle);
    else if (learn(&it, &(struct lesson){.report = report,
                                         .accesses = accesses,
                                         .start_ns = evidence->host.time_ns,
                                         .is_first = true}) &&
             fails_again(&it))
        search_changes(&it, &search);
    answer_write(session, &it.changes, &search, good, accesses);
    rules_judge(arena, report);
    if (evidence->bisection.state == BISECTION_FOUND)
        report->verdict.remedy = change_set_remedy(arena, &it.changes, &search.sufficient);
    catch_interrupts(SIG_DFL);
}
