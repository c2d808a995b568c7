/* Compilers run without a shell, each in a process group that can be killed whole. */
#include "linkmodes/command.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/spawn.h"
#include "base/text.h"
#include "linkmodes/words.h"

/* The deadline allows for a licence server and a cold network file system. */
enum { DEADLINE_S = 120, PAUSE_MS = 2, LOG_LIMIT = 1 << 20, MESSAGE_LIMIT = 400 };

int command_open_log(const struct build_dir *build_dir)
{
    const char *path = path_from(build_dir->arena, build_dir->path, "log");
    int log = open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    unlink(path);
    return log < 0 ? 0 : log;
}

const char *command_read_log(struct arena *arena, int log)
{
    if (!log)
        return "";
    lseek(log, 0, SEEK_SET);
    const char *text = file_read_fd(arena, log, LOG_LIMIT, NULL);
    close(log);
    return text ? text : "";
}

static bool is_error_line(const char *line)
{
    static const char *const signs[] = {
        "error",          "fatal",     "undefined ",  "cannot ",
        "unable to find", "not found", "can not be ", "multiple definition"};
    if (strcasestr(line, "warning") || text_starts(line, "In file included"))
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(line, signs[i]))
            return true;
    return false;
}

/* Failing a line that reads like an error, the first that says anything. */
static const char *first_error(struct arena *arena, const char *output)
{
    struct strings lines = text_split(arena, output, "\r\n");
    const char *first = NULL;
    vec_each (line, &lines) {
        if (is_error_line(*line))
            return *line;
        first = first || !**line ? first : *line;
    }
    return first;
}

static const char *failure_words(struct arena *arena, const struct command *command, int status)
{
    const char *tool = path_base(command->words.at[0]);
    const char *message = first_error(arena, command->output);
    if (WIFSIGNALED(status))
        return arena_printf(arena, "%s died of %s", tool, text_signal(arena, WTERMSIG(status)));
    if (message)
        return text_shorten(arena, message, MESSAGE_LIMIT);
    return arena_printf(arena, "%s exited with status %d, and said nothing", tool,
                        WEXITSTATUS(status));
}

void command_start(const struct build_dir *build_dir, struct command *command)
{
    struct error error;
    int log = command_open_log(build_dir);
    struct spawn spawn = {.argv = strings_array(build_dir->arena, &command->words),
                          .environment = build_dir->environment,
                          .directory = build_dir->path,
                          .descriptors = {0, log, log}};
    *command = (struct command){
        .words = command->words, .log = log, .deadline_ns = clock_now_ns() + DEADLINE_S * NS_PER_S};
    if (spawn_start(&spawn, &command->pid, &error))
        return;
    command->pid = 0;
    command->output = command_read_log(build_dir->arena, log);
    command->failure = arena_strdup(build_dir->arena, error.text);
}

bool command_poll(const struct build_dir *build_dir, struct command *command)
{
    struct arena *arena = build_dir->arena;
    int status = 0;
    if (!command->pid)
        return true;
    bool ended = spawn_wait(command->pid, 0, &status);
    if (!ended && !build_dir_interrupted() && clock_now_ns() < command->deadline_ns)
        return false;
    if (!ended)
        spawn_kill(command->pid);
    command->pid = 0;
    command->output = command_read_log(arena, command->log);
    if (!ended)
        command->failure = arena_printf(arena, "%s had not finished after %d s",
                                        path_base(command->words.at[0]), DEADLINE_S);
    else if (status)
        command->failure = failure_words(arena, command, status);
    return true;
}

void command_pause(void)
{
    clock_sleep(PAUSE_MS * NS_PER_MS);
}

const char *command_query(const struct build_dir *build_dir, const struct strings *tool,
                          const char *question)
{
    struct command command = {0};
    struct strings more = words_split(build_dir->arena, question);
    strings_append(build_dir->arena, &command.words, tool);
    strings_append(build_dir->arena, &command.words, &more);
    command_start(build_dir, &command);
    while (!command_poll(build_dir, &command))
        command_pause();
    return command.failure ? "" : command.output;
}
