/* Turns recipes into commands, and runs them. A failure stops only what depends on it. */
#include "linkmodes/plan.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "linkmodes/flags.h"
#include "linkmodes/words.h"

/* A login node has many CPUs, and many users. */
enum { JOB_LIMIT = 8 };

static struct step *find_step(const struct plan *plan, const char *file)
{
    vec_each (step, &plan->steps)
        if (text_equal(step->file, file))
            return step;
    return NULL;
}

/* Adds the file, after all that it is made from. */
static void gather(struct arena *arena, const char *file, struct strings *files)
{
    if (!recipe_command(file) || strings_contain(files, file))
        return;
    struct strings words = words_split(arena, recipe_command(file));
    vec_each (word, &words)
        gather(arena, *word, files);
    vec_add(arena, files, file);
}

static struct strings files_needed(struct arena *arena, const struct recipe *recipe)
{
    struct strings all = {0}, files = recipe_files(arena, recipe);
    vec_each (file, &files)
        gather(arena, *file, &all);
    return all;
}

static void add_word(struct arena *arena, struct step *step, const char *word)
{
    vec_add(arena, &step->command.words, word);
    vec_add(arena, &step->fallback, word);
}

static void add_setting(struct plan *plan, struct step *step, const char *name)
{
    struct arena *arena = plan->build_dir->arena;
    const struct setting *setting = flags_get(plan->toolchain, plan->build_dir, name);
    strings_append(arena, &step->command.words, &setting->words);
    strings_append(arena, &step->fallback,
                   setting->has_fallback ? &setting->fallback : &setting->words);
    if (setting->has_fallback)
        step->optional_flag = setting->words.at[0];
}

static void add_step(struct plan *plan, const char *file)
{
    struct arena *arena = plan->build_dir->arena;
    struct step step = {.file = file};
    struct strings words = words_split(arena, recipe_command(file));
    vec_each (word, &words) {
        if (**word == '@')
            add_setting(plan, &step, *word + 1);
        else
            add_word(arena, &step,
                     **word == '%' ? path_from(arena, plan->sources, *word + 1) : *word);
        if (recipe_command(*word))
            vec_add(arena, &step.inputs, *word);
    }
    add_word(arena, &step, "-o");
    add_word(arena, &step, file);
    vec_add(arena, &plan->steps, step);
}

static const struct setting *tool_of(const struct plan *plan, const char *file)
{
    return toolchain_get(plan->toolchain,
                         words_split(plan->build_dir->arena, recipe_command(file)).at[0] + 1);
}

const char *plan_unused_variable(const struct plan *plan, const struct recipe *recipe,
                                 const struct link_mode *row)
{
    struct arena *arena = plan->build_dir->arena;
    struct strings files = files_needed(arena, recipe);
    for (size_t i = 0; i < MIN(files.count, row->commands.count); i++) {
        const struct setting *tool = tool_of(plan, files.at[i]);
        const char *value = text_equal(tool->name, "INTEL") || text_equal(tool->name, "GCC")
                                ? NULL
                                : getenv(tool->name);
        if (value && *value && !tool->missing &&
            !text_starts(row->commands.at[i],
                         arena_printf(arena, "%s ", text_command(arena, &tool->words))))
            return tool->name;
    }
    return NULL;
}

const char *plan_add(struct plan *plan, const struct recipe *recipe)
{
    struct arena *arena = plan->build_dir->arena;
    struct strings files = files_needed(arena, recipe), missing = {0};
    vec_each (file, &files) {
        const char *reason = tool_of(plan, *file)->missing;
        if (reason && !strings_contain(&missing, reason))
            vec_add(arena, &missing, reason);
    }
    if (missing.count)
        return strings_join(arena, &missing, "; ");
    vec_each (file, &files)
        if (!find_step(plan, *file))
            add_step(plan, *file);
    return NULL;
}

/* Classic ICC only warns of a flag that it does not know, and links without it. */
static bool refuses_flag(const struct step *step, const struct command *command)
{
    const char *output = command->output;
    return step->optional_flag && strstr(output, step->optional_flag + 1) &&
           (strcasestr(output, "unknown") || strcasestr(output, "ignoring") ||
            strcasestr(output, "unrecognized"));
}

static void finish(const struct plan *plan, struct step *step)
{
    struct arena *arena = plan->build_dir->arena;
    struct command *command = &step->command;
    bool retried = step->first_try.words.count;
    bool in_time = command->deadline_ns > clock_now_ns() && !build_dir_interrupted();
    if (step->optional_flag && !retried && in_time &&
        (command->failure || refuses_flag(step, command))) {
        step->first_try = *command;
        command->words = step->fallback;
        command_start(plan->build_dir, command);
        return;
    }
    if (retried && step->first_try.failure && !refuses_flag(step, &step->first_try) &&
        (command->failure || strstr(command->output, "ignoring")))
        *command = step->first_try;
    if (!command->failure && access(path_from(arena, plan->build_dir->path, step->file), F_OK))
        command->failure = arena_printf(arena, "%s reported success, but wrote no %s",
                                        path_base(command->words.at[0]), step->file);
    step->state = command->failure ? STEP_FAILED : STEP_DONE;
}

static bool is_ready(const struct plan *plan, const struct step *step)
{
    vec_each (input, &step->inputs)
        if (find_step(plan, *input)->state != STEP_DONE)
            return false;
    return step->state == STEP_WAITING && !build_dir_interrupted();
}

static size_t count_in_state(const struct plan *plan, enum step_state state)
{
    size_t count = 0;
    vec_each (step, &plan->steps)
        count += step->state == state;
    return count;
}

static void start(const struct plan *plan, struct step *step)
{
    size_t total = plan->steps.count;
    step->state = STEP_RUNNING;
    build_dir_progress(plan->build_dir, "building", step->file,
                       total - count_in_state(plan, STEP_WAITING), total);
    command_start(plan->build_dir, &step->command);
}

void plan_build(struct plan *plan)
{
    cpu_set_t cpus;
    size_t jobs = sched_getaffinity(0, sizeof cpus, &cpus) ? JOB_LIMIT : CPU_COUNT(&cpus);
    do {
        command_pause();
        vec_each (step, &plan->steps)
            if (step->state == STEP_RUNNING && command_poll(plan->build_dir, &step->command))
                finish(plan, step);
        vec_each (step, &plan->steps)
            if (count_in_state(plan, STEP_RUNNING) < MIN(jobs, JOB_LIMIT) && is_ready(plan, step))
                start(plan, step);
    } while (count_in_state(plan, STEP_RUNNING));
}

/* A library that is not installed, such as libc.a, is like a compiler that is not. */
static bool lacks_library(const char *failure)
{
    return strstr(failure, "cannot find -l") || strstr(failure, "unable to find library -l") ||
           strstr(failure, "library not found: ");
}

static void record_failure(struct arena *arena, const char *failure, struct link_mode *row)
{
    bool lacking = lacks_library(failure);
    row->status = lacking ? LINK_SKIPPED : LINK_FAILED;
    row->reason = arena_printf(
        arena, "%s: %s", lacking ? "a library is not installed" : "the build failed", failure);
    row->command = row->commands.at[row->commands.count - 1];
    row->marks[LINK_COLUMN_BUILT] = LINK_STOPPED;
}

void plan_fill_row(const struct plan *plan, const struct recipe *recipe, struct link_mode *row)
{
    struct arena *arena = plan->build_dir->arena;
    struct strings files = files_needed(arena, recipe);
    vec_each (file, &files) {
        const struct step *step = find_step(plan, *file);
        vec_add(arena, &row->commands, text_command(arena, &step->command.words));
        if (step->state != STEP_DONE) {
            record_failure(arena, step->command.failure ? step->command.failure : "interrupted",
                           row);
            return;
        }
    }
    row->command = strings_join(arena, &row->commands, " && ");
    row->marks[LINK_COLUMN_BUILT] = LINK_PASSED;
}
