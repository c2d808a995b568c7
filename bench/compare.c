/* Times commands in turns, so that a change in the machine's load falls on all of them alike.
 *   compare ROUNDS COMMAND... [::: COMMAND...]...
 * Prints a line for each: the median in milliseconds, and the largest resident size in KiB.
 * A command must succeed, or end with the status in COMPARE_STATUS: an early death is fast.
 * If that is set, some command must end with it: a fault that was optimised away is fast too. */
#include <fcntl.h>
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
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            commands[i].times_ns[round] = run(&commands[i]);
    for (int i = 0; i < count; i++) {
        qsort(commands[i].times_ns, rounds, sizeof(int64_t), by_time);
        int64_t median_ns = commands[i].times_ns[rounds / 2];
        printf("%.3f %ld\n", (double)median_ns / NS_PER_MS, commands[i].resident_kib);
    }
    return 0;
}
