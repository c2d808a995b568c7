/* The compilers' own temporary files go into the folder too, so killing them leaves nothing. */
#include "linkmodes/build_dir.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum { REMOVAL_TRIES = 20, REMOVAL_PAUSE_MS = 10, OPEN_FOLDERS = 16 };

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t interruption;

void build_dir_interrupt(int signal)
{
    interruption = signal;
}

bool build_dir_interrupted(void)
{
    return interruption != 0;
}

bool build_dir_is_interruption(int signal)
{
    for (size_t i = 0; i < COUNT_OF(interruptions); i++)
        if (signal == interruptions[i])
            return true;
    return false;
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle_interruptions(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
        struct sigaction before;
        if (sigaction(interruptions[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            signal(interruptions[i], handler);
    }
}

/* nvcc pastes the folder's name into shell commands and lists, and programs must run from it. */
static const char *make_folder_in(struct arena *arena, const char *parent)
{
    struct statvfs mount;
    parent = parent ? file_real_path(arena, parent) : NULL;
    if (!parent || strpbrk(parent, "$`\"'\\,;&|<>()\n") || statvfs(parent, &mount) ||
        mount.f_flag & ST_NOEXEC)
        return NULL;
    return mkdtemp(arena_printf(arena, "%s/cudiag-XXXXXX", parent));
}

/* The locale is set so that the compilers' errors can be recognised. */
static char **compiler_environment(struct arena *arena, const char *folder)
{
    static const char *const replaced[] = {"TMPDIR=", "TMP=", "TEMP=", "LC_ALL=", NULL};
    struct strings variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_any(*variable, replaced))
            vec_add(arena, &variables, *variable);
    vec_add(arena, &variables, arena_printf(arena, "TMPDIR=%s", folder));
    vec_add(arena, &variables, "LC_ALL=C");
    return strings_array(arena, &variables);
}

bool build_dir_open(struct build_dir *build_dir, struct error *error)
{
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    handle_interruptions(build_dir_interrupt);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(parents) && !build_dir->path; i++)
        build_dir->path = make_folder_in(build_dir->arena, parents[i]);
    if (build_dir->path) {
        build_dir->environment = compiler_environment(build_dir->arena, build_dir->path);
        return true;
    }
    handle_interruptions(SIG_DFL);
    return error_set(error, "no temporary folder can hold programs: set TMPDIR to one that is "
                            "writable and not mounted noexec");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* A compiler that has just been killed may yet create a file. */
static void remove_folder(const char *path)
{
    for (int i = 0; i < REMOVAL_TRIES; i++) {
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
        if (access(path, F_OK))
            return;
        clock_sleep(REMOVAL_PAUSE_MS * NS_PER_MS);
    }
}

void build_dir_close(struct build_dir *build_dir)
{
    if (build_dir->shows_progress)
        fputs("\r\033[K", stderr);
    remove_folder(build_dir->path);
    handle_interruptions(SIG_DFL);
    if (interruption)
        raise(interruption);
}

void build_dir_progress(const struct build_dir *build_dir, const char *doing, const char *what,
                        size_t done, size_t total)
{
    if (build_dir->shows_progress)
        fprintf(stderr, "\r\033[Kcudiag: [%zu/%zu] %s %s", done, total, doing, what);
}
