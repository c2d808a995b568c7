/* bash forks a child only to complain and exit with 127. dash and ksh complain themselves, and go
 * on. zsh, csh, wrappers and other programs try the exec. Open MPI looks before it forks. */
#include "host/script/missed.h"

#include <string.h>

#include "base/text.h"
#include "host/script/message.h"
#include "host/script/search.h"
#include "model/known_object.h"

enum { NOT_FOUND_STATUS = 127 };

/* A file that is there and cannot be run is the matter of other rules. */
static void find_in_exec(struct missed_search *search, const struct call *exec)
{
    const struct process *process = search->process;
    struct missed_command missed = {.name = exec->text,
                                    .directory = exec->directory,
                                    .time_ns = exec->time_ns,
                                    .is_last = true};
    const struct look_up *tries = look_ups_find(&search->look_ups, path_base(exec->text));
    if (tries && tries->folders.count > 1) {
        missed.name = tries->name;
        missed.search_path = search_folders_tried(search, tries->name);
    } else if (exec->flags && !strchr(exec->text, '/')) {
        missed.search_path = strings_value(&process->private_environment, "PATH");
    }
    if (missed.search_path ? search_is_absent_from(search, missed.search_path, missed.name)
                           : search_is_absent(search, exec->directory, missed.name))
        search_add(search, missed, process->forked ? process->line_at_fork : 0);
}

/* When the shell wrote the line with this index; 0 if that is not known. */
static int64_t time_of_line(const struct last_words *words, size_t index)
{
    size_t lines = 0;
    vec_each (passage, &words->passages)
        if (index < (lines += passage->lines))
            return passage->time_ns;
    return 0;
}

static void find_in_messages(struct missed_search *search)
{
    const struct process *shell = search->process;
    const struct strings *lines = &shell->last_words.lines;
    vec_each (line, lines) {
        struct not_found said = message_parse(search->scratch, *line);
        /* csh's own which says the same. */
        if (!said.name || (known_object_is(shell->path, KNOWN_CSH) && !shell->forked) ||
            (strchr(said.name, '/') && !search_is_absent(search, NULL, said.name)))
            continue;
        const struct look_up *look_up = look_ups_find(&search->look_ups, path_base(said.name));
        int64_t time_ns =
            look_up ? look_up->time_ns : time_of_line(&shell->last_words, line - lines->at);
        search_add(search,
                   (struct missed_command){
                       .name = said.name,
                       .time_ns = time_ns ? time_ns : shell->end_ns,
                       .is_last = line == vec_last(lines) &&
                                  !(time_ns && search_has_child_since(search, time_ns))},
                   said.line);
    }
}

/* The script's text tells a command from what command -v, type or a test looked for. */
static bool is_only_a_command(const struct missed_search *search, const char *name)
{
    bool is_command = false;
    vec_each (command, &scripts_get(search->scripts, search->process)->commands) {
        is_command |= text_equal(command_name(command), name);
        for (size_t i = command_name_index(command) + 1; i < command->words.count; i++)
            if (text_equal(path_base(command->words.at[i]), name))
                return false;
    }
    return is_command;
}

/* The report may lack the process that ran it, from a folder that the script added to PATH. */
static bool is_on_no_path(const struct missed_search *search, const char *name)
{
    const char *tried = NULL;
    vec_each (other, search->run) {
        const char *path = strings_value(&other->private_environment, "PATH");
        if (other->parent_pid != search->process->pid || text_equal(path, tried))
            continue;
        if (!search_is_absent_from(search, tried = path, name))
            return false;
    }
    return true;
}

/* For a message that is lost, or in another language. */
static void find_in_look_ups(struct missed_search *search)
{
    vec_each (look_up, &search->look_ups)
        if (search_is_fruitless(search->run, search->process, look_up) &&
            is_only_a_command(search, look_up->name) && is_on_no_path(search, look_up->name))
            search_add(search,
                       (struct missed_command){
                           .name = look_up->name,
                           .time_ns = look_up->time_ns,
                           .is_last = search->process->outcome.exit_code == NOT_FOUND_STATUS &&
                                      !search_has_child_since(search, look_up->time_ns)},
                       0);
}

/* bash searched before it forked, unless that was for a pipeline. */
static void find_for_child_of_bash(struct missed_search *search)
{
    const struct process *child = search->process, *shell = process_starter(search->run, child);
    if (shell && !search->look_ups.count)
        search->look_ups = look_ups_of(search->scratch, shell);
    find_in_messages(search);
    const struct look_up *latest = NULL;
    vec_each (look_up, &search->look_ups)
        if (!child->missed.count && look_up->time_ns <= child->end_ns &&
            (!latest || look_up->time_ns > latest->time_ns))
            latest = look_up;
    if (latest && !search_was_run(search->run, latest->name) &&
        search_step_of(search, latest->name, child->line_at_fork).line)
        search_add(search,
                   (struct missed_command){
                       .name = latest->name, .time_ns = child->start_ns, .is_last = true},
                   child->line_at_fork);
}

/* Open MPI lists the remote shells that it looked for: "plm_rsh_agent: ssh : rsh". */
static struct strings commands_of_launcher(const struct missed_search *search)
{
    static const char label[] = "_agent: ";
    vec_each (line, &search->process->last_words.lines)
        if (strstr(*line, " plm_") && strstr(*line, label))
            return text_split(search->scratch, strstr(*line, label) + strlen(label), " ");
    return search->process->arguments;
}

/* It looks for the program with access, and opens its other files, such as the list of hosts. */
static const char *program_of_launcher(const struct missed_search *search)
{
    const struct process *launcher = search->process;
    vec_each (call, &launcher->failed_calls)
        if (text_equal(call->call, "access") && call->argument && strchr(call->argument, '/') &&
            strings_contain(&launcher->arguments, call->argument) &&
            search_is_absent(search, call->directory, call->argument))
            return call->argument;
    return last_words_program_not_started(search->arena, &launcher->last_words);
}

/* A launcher that started no rank, and looked everywhere for a command. */
static void find_for_launcher(struct missed_search *search)
{
    const struct process *launcher = search->process;
    vec_each (child, search->run)
        if (child->parent_pid == launcher->pid && child->rank.launcher)
            return;
    const char *named = program_of_launcher(search);
    if (named && strchr(named, '/') && search_is_absent(search, launcher->directory, named))
        return search_add(
            search,
            (struct missed_command){.name = named, .time_ns = launcher->end_ns, .is_last = true},
            0);
    struct strings words = commands_of_launcher(search);
    vec_each (word, &words) {
        const struct look_up *look_up = look_ups_find(&search->look_ups, *word);
        if (look_up && search_is_fruitless(search->run, launcher, look_up) &&
            search_is_absent_from(search, strings_value(&launcher->private_environment, "PATH"),
                                  *word))
            return search_add(search,
                              (struct missed_command){.name = arena_strdup(search->arena, *word),
                                                      .time_ns = look_up->time_ns,
                                                      .is_last = true},
                              0);
    }
}

/* Such a subcommand changes the shell's environment, which only a function can do. */
static bool ran_in_place_of_function(const struct process *process)
{
    const struct strings *words = &process->arguments;
    size_t name = process->script ? 1 : 0;
    return text_equal(path_base(process_name(process)), "conda") && words->count > name + 1 &&
           text_equal(words->at[name + 1], "activate");
}

bool missed_is_possible(const struct processes *run, const struct process *process)
{
    SCRATCH_ARENA(scratch);
    if (outcome_failed(&process->outcome))
        return true;
    if (!known_object_is(process->path, KNOWN_SHELL))
        return false;
    vec_each (line, &process->last_words.lines)
        if (message_parse(&scratch, *line).name)
            return true;
    struct look_ups look_ups = look_ups_of(&scratch, process);
    vec_each (look_up, &look_ups)
        if (search_is_fruitless(run, process, look_up))
            return true;
    return false;
}

void missed_find(struct arena *arena, struct scripts *scripts, const struct processes *run,
                 struct process *process)
{
    SCRATCH_ARENA(scratch);
    struct missed_search search = {arena, &scratch, scripts,
                                   run,   process,  look_ups_of(&scratch, process)};
    const struct call *exec = process_failed_exec(process);
    bool failed = outcome_failed(&process->outcome),
         is_bash = known_object_is(process->path, KNOWN_BASH);
    if (failed && exec && !process->exec_error) {
        find_in_exec(&search, exec);
    } else if (is_bash && process->forked && process->outcome.exit_code == NOT_FOUND_STATUS &&
               !search_has_child_since(&search, 0)) {
        find_for_child_of_bash(&search);
    } else if (known_object_is(process->path, KNOWN_SHELL)) {
        find_in_messages(&search);
        if (!is_bash)
            find_in_look_ups(&search);
    } else if (failed && known_object_is(process->path, KNOWN_LAUNCHER)) {
        find_for_launcher(&search);
    } else if (failed && ran_in_place_of_function(process)) {
        search_add(&search,
                   (struct missed_command){.name = path_base(process_name(process)),
                                           .time_ns = process->start_ns,
                                           .is_last = true,
                                           .needs_function = true},
                   0);
    }
}
