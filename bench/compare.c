/* Times commands in turns, so that a change in the machine's load falls on all of them alike.
 *   compare ROUNDS COMMAND... [::: COMMAND...]...
 * Prints a line for each: the median in milliseconds, the largest resident size in KiB, and the
 * ratio to the first command with its margin.
 * A command must succeed, or end with the status in COMPARE_STATUS: an early death is fast.
 * If that is set, some command must end with it: a fault that was optimised away is fast too. */
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum { COMMAND_LIMIT = 8, ROUND_LIMIT = 2000 };

struct command {
    char **argv;
    int64_t times_ns[ROUND_LIMIT];
    long resident_kib;
    double ratio, margin;
    bool failed;
};

static bool ended_as_expected(int status)
{
    const char *allowed = getenv("COMPARE_STATUS");
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return code == 0 || (allowed && code == strtol(allowed, NULL, 10));
}

static int64_t run(struct command *command)
{
    struct rusage usage;
    int status;
    int64_t start = clock_now_ns();
    pid_t pid = fork();
    if (pid == 0) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int stream = 0; stream < 3; stream++)
            dup2(nothing, stream);
        execvp(command->argv[0], command->argv);
        _exit(127);
    }
    if (wait4(pid, &status, 0, &usage) != pid || !ended_as_expected(status)) {
        fprintf(stderr, "compare: %s failed\n", command->argv[0]);
        exit(1);
    }
    command->failed = status != 0;
    command->resident_kib =
        usage.ru_maxrss > command->resident_kib ? usage.ru_maxrss : command->resident_kib;
    return clock_now_ns() - start;
}

/* The geometric mean of the rounds' ratios, and its 95% margin: about two standard errors. A shared
 * machine's speed drifts by more than a small cost, and only a ratio within a round cancels that.
 */
static void relate(struct command *command, const struct command *first, long rounds)
{
    double sum = 0, squares = 0, count = (double)rounds;
    for (long round = 0; round < rounds; round++) {
        double change = log((double)command->times_ns[round] / (double)first->times_ns[round]);
        sum += change;
        squares += change * change;
    }
    double variance = fmax(squares - sum * sum / count, 0) / (count - 1);
    command->ratio = exp(sum / count);
    command->margin = rounds > 1 ? 2 * command->ratio * sqrt(variance / count) : INFINITY;
}

static int by_time(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

int main(int argc, char **argv)
{
    static struct command commands[COMMAND_LIMIT];
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1 || rounds > ROUND_LIMIT)
        return 2;
    int count = 0;
    for (int i = 1; i + 1 < argc && count < COMMAND_LIMIT; i++)
        if (i == 1 || strcmp(argv[i], ":::") == 0) {
            argv[i] = NULL;
            commands[count++].argv = argv + i + 1;
        }
    bool awaits_failure = getenv("COMPARE_STATUS") != NULL;
    for (int i = 0; i < count; i++) {
        if (!commands[i].argv[0])
            return 2;
        run(&commands[i]); /* fills the caches */
        awaits_failure &= !commands[i].failed;
    }
    if (awaits_failure) {
        fputs("compare: no command failed, though one is meant to\n", stderr);
        return 1;
    }
    /* Every other round goes backwards, so that none gains from its place. */
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++) {
            struct command *command = &commands[round % 2 ? count - 1 - i : i];
            command->times_ns[round] = run(command);
        }
    for (int i = 0; i < count; i++)
        relate(&commands[i], commands, rounds);
    for (int i = 0; i < count; i++) {
        qsort(commands[i].times_ns, rounds, sizeof(int64_t), by_time);
        int64_t median_ns = commands[i].times_ns[rounds / 2];
        printf("%.3f %ld %.4f %.4f\n", (double)median_ns / NS_PER_MS, commands[i].resident_kib,
               commands[i].ratio, commands[i].margin);
    }
    return 0;
}
