/* One worker walks the paths, predicts for each file with one file cache, and groups by key. A
 * second searches for the fixes, so that a dead mount there costs no new scan. */
#include "diagnose/scan/scan.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/progress_line.h"
#include "base/text.h"
#include "diagnose/complete.h"
#include "diagnose/scan/causes.h"
#include "diagnose/scan/file_kind.h"
#include "diagnose/scan/hosts.h"
#include "job/saved.h"
#include "rules/judge.h"

enum { STALL_LIMIT = 24, RESULT_MIB = 1024, FIX_SEARCHES_VERBOSE = 100 };

/* All that comes back from a worker. */
struct scan_state {
    const struct session *session;
    struct report report;
    struct error error;
    bool is_refused, shows_progress;
};

struct checking {
    struct tree_walk walk;
    struct predictor predictor;
    struct hosts hosts;
    struct faults_of_files faults;
    struct names unseen;
};

static void add_plug_in(struct tree_walk *walk, const char *path)
{
    vec_add(walk->evidence_arena, &walk->evidence->scan.plug_ins,
            arena_strdup(walk->evidence_arena, path));
}

static void add_fault(struct checking *it, const struct process *process,
                      const struct finding *finding)
{
    struct arena *arena = it->walk.arena;
    enum gravity gravity = finding->severity != SEVERITY_ERROR    ? GRAVITY_WARNING
                           : process->image.kind == IMAGE_LIBRARY ? GRAVITY_LIBRARY_FAILS
                                                                  : GRAVITY_PROGRAM_FAILS;
    vec_add(arena, &it->faults,
            {process->path, arena_strdup(arena, finding->key),
             arena_strdup(arena, finding_fact(finding, "library")), gravity,
             text_equal(finding->id, "missing-library")});
}

/* Sites keep licensed programs for one group, and that is no fault. */
static bool is_for_other_users(const struct process *process)
{
    struct stat status;
    const struct obstacles *obstacles = &process->loading.obstacles;
    return obstacles->count && obstacles->at->file.flaw == FLAW_NO_EXECUTE &&
           stat(obstacles->at->file.path, &status) == 0 &&
           status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

static void check_file(struct checking *it, const char *path)
{
    SCRATCH_ARENA(scratch);
    struct file_cache *files = &it->predictor.files;
    struct scan_totals *totals = &it->walk.evidence->scan;
    int *passed_over = file_kind_passed_over(files, path, &totals->passed_over);
    if (passed_over) {
        ++*passed_over;
        return;
    }
    if (!file_cache_get(files, path)->identity)
        return walk_note_unchecked(&it->walk, path, "it was removed during the scan");
    files->met_left_out = false;
    struct prediction prediction = predictor_predict(&it->predictor, &scratch, path, false);
    const struct report *report = &prediction.report;
    if (files->met_left_out)
        return walk_note_unchecked(&it->walk, path, "it needs a path that gave no answer");
    const struct process *process = report->evidence.processes.at;
    if (is_for_other_users(process))
        return walk_note_unchecked(&it->walk, path, "only other users may execute it");
    totals->checked++;
    vec_each (what, &process->unseen)
        names_add(it->walk.arena, &it->unseen, *what);
    vec_each (what, &report->evidence.unseen)
        names_add(it->walk.arena, &it->unseen, *what);
    hosts_learn(&it->hosts, process, !report_has_error(report));
    if (prediction.finding)
        add_fault(it, process, prediction.finding);
    else if (prediction.needs_host)
        add_plug_in(&it->walk, path);
}

static void check_files(struct checking *it)
{
    const struct strings *paths = &it->walk.files.list;
    vec_each (path, paths) {
        SCRATCH_ARENA(scratch);
        if (walk_progress_is_due(&it->walk))
            progress_line_show(arena_printf(&scratch, "cudiag: checked %td of %zu ELF files",
                                            path - paths->at, paths->count));
        WORKER_PART (&walk_path_part, *path)
            check_file(it, *path);
    }
}

static struct faults_of_files without_plug_ins(struct checking *it)
{
    struct faults_of_files kept = {0};
    vec_each (fault, &it->faults) {
        enum hosting hosting = HOSTING_NONE;
        if (fault->gravity == GRAVITY_LIBRARY_FAILS)
            WORKER_PART (&walk_path_part, fault->path)
                hosting =
                    hosts_find(&it->hosts, fault->path, fault->library, fault->misses_library);
        if (hosting == HOSTING_POSSIBLE)
            fault->gravity = GRAVITY_FAILS_ALONE;
        if (hosting == HOSTING_SHOWN)
            add_plug_in(&it->walk, fault->path);
        else
            vec_add(it->walk.arena, &kept, *fault);
    }
    return kept;
}

static void scan_files(struct arena *arena, void *context)
{
    SCRATCH_ARENA(scratch);
    struct scan_state *state = context;
    struct evidence *evidence = &state->report.evidence;
    struct checking it = {.walk = {&scratch, arena, evidence, state->shows_progress}};
    if ((state->is_refused = !walk_paths(&it.walk, &state->error)))
        return;
    predictor_open(&it.predictor, &scratch, state->session);
    it.predictor.files.path_part = &walk_path_part;
    it.hosts = (struct hosts){.walk = &it.walk, .predictor = &it.predictor};
    check_files(&it);
    struct faults_of_files faults = without_plug_ins(&it);
    causes_group(arena, &it.predictor, &faults, &state->report);
    vec_each (what, &it.walk.outside_folders)
        names_add(&scratch, &it.unseen, *what);
    vec_each (what, &it.unseen.list)
        vec_add(arena, &evidence->unseen, arena_strdup(arena, *what));
    predictor_close(&it.predictor);
}

static size_t fix_searches(const struct scan_state *state)
{
    size_t limit = state->session->options.verbose ? FIX_SEARCHES_VERBOSE : SCAN_CAUSES_SHOWN;
    return state->report.groups.count < limit ? state->report.groups.count : limit;
}

static void search_fixes(struct arena *arena, void *context)
{
    SCRATCH_ARENA(scratch);
    struct scan_state *state = context;
    struct predictor predictor;
    predictor_open(&predictor, &scratch, state->session);
    for (size_t i = 0; i < fix_searches(state); i++) {
        if (state->shows_progress)
            progress_line_show(arena_printf(&scratch, "cudiag: looking for fix %zu of %zu", i + 1,
                                            fix_searches(state)));
        causes_search_fix(arena, &predictor, &state->report, i);
    }
    predictor_close(&predictor);
}

/* What was left out comes first, since it explains the files that could not be checked. */
static struct worker run_step(struct scan_state *state, const struct worker_part *whole,
                              void (*step)(struct arena *arena, void *state))
{
    struct worker worker = {.step = step,
                            .arena = state->session->arena,
                            .state = state,
                            .state_size = sizeof *state,
                            .whole = whole,
                            .kept_fd = state->shows_progress ? STDERR_FILENO : 0};
    worker_run(&worker);
    struct strings unseen = {0};
    strings_append(worker.arena, &unseen, &worker.left_out);
    strings_append(worker.arena, &unseen, &state->report.evidence.unseen);
    state->report.evidence.unseen = unseen;
    if (state->shows_progress)
        progress_line_clear();
    return worker;
}

static void conclude(struct scan_state *state)
{
    static const struct worker_part fixes = {.what = "the search for fixes"};
    struct arena *arena = state->session->arena;
    struct report *report = &state->report;
    if (!report->groups.count)
        return rules_judge(arena, report);
    run_step(state, &fixes, search_fixes);
    for (size_t i = fix_searches(state); i < report->findings.count; i++)
        rules_amend(arena, &report->findings.at[i],
                    "No other copy was looked for: cudiag --no-run does so for one file.");
    report->verdict = *report->findings.at;
}

bool scan_run(struct session *session, struct error *error)
{
    static const struct worker_part whole = {.what = "the scan",
                                             .result_mib = RESULT_MIB,
                                             .memory_mib = INT_MAX,
                                             .failures = STALL_LIMIT};
    const char *node_report = session->options.node_report;
    struct report *report = &session->report;
    report->verdict_process = -1;
    report->evidence.mode = MODE_SCAN;
    report->evidence.outcome.exit_code = -1;
    report->evidence.host.time_ns = clock_wall_ns();
    report->evidence.scan.paths = session->options.operands;
    if (node_report &&
        !(session->node = saved_load_node(session->arena, node_report, report, error)))
        return false;
    complete_host(session);
    struct scan_state state = {session, *report, .shows_progress = session_shows_progress(session)};
    struct worker worker = run_step(&state, &whole, scan_files);
    if (worker.trouble)
        return error_set(error, "cannot finish the scan: %s",
                         strings_join(session->arena, &worker.left_out, "; "));
    if (state.is_refused)
        return error_set(error, "%s", state.error.text);
    state.report.evidence.scan.unchecked += (int)worker.left_out.count;
    conclude(&state);
    *report = state.report;
    return true;
}
