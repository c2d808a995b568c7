/* An answer must outlive the rank that gave it, so it goes into a file: one for each user, node and
 * topic, which every job reuses. A line is "KEY TIME RANK PID KIND WORD... end", with tabs between.
 * It gives an answer, or says that a rank has used the last one. A claim is a lock on the byte that
 * the key selects, so a rank that is killed leaves none. */
#include "host/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/worker.h"
#include "host/node.h"

#ifndef F_OFD_SETLK
#define F_OFD_SETLK 37 /* glibc 2.20 */
#endif

enum { FILE_LIMIT = 512 << 10, LINE_LIMIT = 64 << 10, LONGEST_POLL_MS = 32 };
enum { AT_KEY, AT_TIME, AT_RANK, AT_PID, AT_KIND, AT_WORDS };

static const struct worker_part sharing = {
    .what = "what this node's other ranks have found", .stall_ms = 1500, .limit_s = 120};

static const char *key_of(const struct claims *claims, const struct strings *question)
{
    uint64_t hash = hash_text(0, claims->launch ? claims->launch : "");
    vec_each (word, question)
        hash = hash_text(hash, *word ? *word : "");
    return arena_printf(claims->arena, "%016" PRIx64, hash);
}

/* In a shared folder, another user may have put a file or a link in its place. */
static int open_own_file(struct arena *arena, const char *topic)
{
    struct stat status;
    const char *folder = getenv("TMPDIR");
    const char *path =
        arena_printf(arena, "%s/cudiag-%s-%u@%s", folder && *folder ? folder : "/tmp", topic,
                     getuid(), path_base(node_name(arena)));
    int fd = open(
        path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600);
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == getuid() &&
        S_ISREG(status.st_mode) && status.st_nlink == 1 && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return fd;
    file_close(&fd);
    return -1;
}

/* Both kinds of lock go with the descriptor. Before Linux 3.15, all questions share one. */
static bool try_lock(const struct claim *claim)
{
    off_t place = (off_t)(strtoull(claim->key, NULL, 16) % INT32_MAX);
    struct flock byte = {.l_type = F_WRLCK, .l_start = place, .l_len = 1};
    bool whole = claim->claims->one_at_a_time;
    if (!whole && fcntl(claim->fd, F_OFD_SETLK, &byte) == 0)
        return true;
    return (whole || errno == EINVAL) && flock(claim->fd, LOCK_EX | LOCK_NB) == 0;
}

static bool lock(const struct claim *claim)
{
    /* A worker that waits for a dead mount cannot be killed, and so keeps its claim. */
    int patience_s = worker_is_replacement() ? 0 : claim->claims->patience_s;
    int64_t deadline_ns = clock_now_ns() + patience_s * NS_PER_S;
    for (int pause_ms = 1; !try_lock(claim); pause_ms = MIN(2 * pause_ms, LONGEST_POLL_MS))
        if ((errno != EAGAIN && errno != EACCES) || clock_now_ns() > deadline_ns ||
            !clock_sleep(pause_ms * NS_PER_MS))
            return false;
    return true;
}

/* The answers that this loses are merely sought again. */
static bool make_room(const struct claim *claim, size_t size)
{
    struct stat status;
    struct rlimit limit;
    if (fstat(claim->fd, &status) || getrlimit(RLIMIT_FSIZE, &limit))
        return false;
    size_t room = MIN(limit.rlim_cur, FILE_LIMIT);
    bool is_old = time(NULL) - status.st_mtime > claim->claims->lasts_s;
    return size <= MIN(room, LINE_LIMIT) &&
           ((!is_old && status.st_size + size <= room) || ftruncate(claim->fd, 0) == 0);
}

/* It starts on a line of its own, whatever was cut short before it. */
static bool append(const struct claim *claim, const char *kind, const struct strings *words)
{
    SCRATCH_ARENA(scratch);
    vec_each (word, words)
        if (strpbrk(*word, "\t\n"))
            return false;
    const char *line =
        arena_printf(&scratch, "\n%s\t%lld\t%d\t%d\t%s\t%s%send\n", claim->key,
                     (long long)time(NULL), claim->claims->rank, claim->claims->pid, kind,
                     strings_join(&scratch, words, "\t"), words->count ? "\t" : "");
    return make_room(claim, strlen(line)) &&
           write(claim->fd, line, strlen(line)) == (ssize_t)strlen(line);
}

static void keep(struct claim *claim, const struct strings *answer)
{
    struct arena *arena = claim->claims->arena;
    struct strings *kept = arena_alloc(arena, sizeof *kept);
    vec_each (word, answer)
        vec_add(arena, kept, arena_strdup(arena, *word));
    *map_place(arena, &claim->claims->answers, claim->key) = kept;
}

static bool is_of_earlier_launch(const struct claims *claims, const struct strings *fields)
{
    return llabs(time(NULL) - atoll(fields->at[AT_TIME])) > claims->lasts_s ||
           (claims->rank >= 0 && atoi(fields->at[AT_RANK]) == claims->rank &&
            atoi(fields->at[AT_PID]) != claims->pid);
}

static bool read_answer(struct arena *scratch, const struct claim *claim, struct strings *answer)
{
    struct strings lines =
        text_split(scratch, file_read_fd(scratch, claim->fd, 2 * (size_t)FILE_LIMIT, NULL), "\n");
    vec_each_reversed (line, &lines) {
        bool matters = text_starts(*line, claim->key) && text_ends(*line, "\tend");
        struct strings fields = text_split(scratch, matters ? *line : NULL, "\t");
        if (fields.count <= AT_WORDS)
            continue;
        if (is_of_earlier_launch(claim->claims, &fields))
            return false;
        *answer = (struct strings){fields.at + AT_WORDS, fields.count - AT_WORDS - 1, 0};
        if (text_equal(fields.at[AT_KIND], "answer"))
            return true;
    }
    return false;
}

static void release(struct claim *claim)
{
    file_close(&claim->fd);
    claim->fd = -1;
}

/* An answer whose use cannot be noted would look new to this rank's next launch. */
static void ask_node(struct claim *claim)
{
    SCRATCH_ARENA(scratch);
    struct strings answer;
    claim->fd = open_own_file(&scratch, claim->claims->topic);
    if (claim->fd < 0 || !lock(claim))
        return release(claim);
    if (!read_answer(&scratch, claim, &answer) ||
        (claim->claims->rank >= 0 && !append(claim, "used", &(struct strings){0})))
        return;
    keep(claim, &answer);
    release(claim);
}

struct claim claim_take(struct claims *claims, const struct strings *question)
{
    struct claim claim = {claims, claims ? key_of(claims, question) : NULL, .fd = -1};
    if (claims && claims->launch && !map_get(&claims->answers, claim.key))
        WORKER_PART (&sharing, "")
            ask_node(&claim);
    const struct strings *answer = claims ? map_get(&claims->answers, claim.key) : NULL;
    claim.is_answered = answer != NULL;
    claim.answer = answer ? *answer : claim.answer;
    return claim;
}

bool claim_settle(struct claim *claim, const struct strings *answer)
{
    bool shared = false;
    if (claim->claims)
        keep(claim, answer);
    if (claim->fd >= 0)
        WORKER_PART (&sharing, "") {
            shared = append(claim, "answer", answer);
            release(claim);
        }
    return shared;
}

struct strings claims_ask(struct claims *claims, const struct strings *question,
                          struct strings (*search)(void *context), void *context)
{
    struct claim claim = claim_take(claims, question);
    if (claim.is_answered)
        return claim.answer;
    struct strings answer = search(context);
    claim_settle(&claim, &answer);
    return answer;
}
