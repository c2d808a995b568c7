/* One process under examination, and the model's replay of what it loaded. */
#pragma once

#include "ldso/link_error.h"
#include "model/process.h"

enum { AT_START = -1 };

struct load_replay {
    struct arena *arena; /* scratch: what goes into the process is copied out */
    struct file_cache file_cache;
    const struct process *process;
    const struct processes *family; /* the whole run; may be NULL */
    struct link_inputs inputs;      /* it has no loader if the program has none */
    struct map held;                /* the identities of the objects that took hold */
    bool *worked;                   /* for each of the calls, once it has been replayed */
    int64_t deadline_ns;            /* of the search for a cure */
};

void load_replay_close(struct load_replay *replay);
#define AUTO_LOAD_REPLAY(name, scratch, of)                                                        \
    __attribute__((cleanup(load_replay_close))) struct load_replay name = {                        \
        .arena = (scratch), .file_cache.arena = (scratch), .process = (of)}

const char *load_replay_variable(const struct load_replay *replay, const char *name);
/* False if the process's program is not one that a dynamic loader brings up. */
bool load_replay_set_inputs(struct load_replay *replay);

/* False for an object that a dlopen mapped and then gave up. */
bool load_replay_took_hold(const struct object *object);
/* What dlerror said right after the call at this index, or NULL. */
const char *load_replay_error_of(const struct process *process, int call);

/* Called for a dlopen that did not work, with its nodes from `first` on still in the link. */
struct observer {
    void (*failed)(void *context, struct link_map *link, int call, size_t first);
    void *context;
};

/* The link map at the process's end, with the objects that no recorded call accounts for. */
struct link_map *load_replay_follow(struct load_replay *replay, const struct observer *observer);

struct replay_result {
    struct link_map *link;
    size_t first; /* of the nodes that the last step added */
    struct link_errors errors;
};

/* Start-up in another scene, the calls before `call` that worked, and then that call. */
struct replay_result load_replay_with(struct load_replay *replay, const struct link_inputs *inputs,
                                      int call);
