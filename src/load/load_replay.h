/* One process under examination, and the model's replay of what it loaded. */
#pragma once

#include "host/claim.h"
#include "host/write_access.h"
#include "ldso/exec.h"
#include "ldso/link_error.h"
#include "model/process.h"

enum { AT_START = -1 };

struct load_replay {
    struct arena *arena; /* scratch: what goes into the process is copied out */
    struct file_cache files;
    struct write_access access;
    const struct process *process;
    const struct processes *run; /* the whole run; may be NULL */
    struct link_inputs inputs;   /* it has no loader if the program has none */
    struct map loaded;           /* the identities of the objects that stayed loaded */
    bool *worked;                /* for each of the calls, once it has been replayed */
    struct claims *claims;       /* that share its searches; may be NULL */
    int64_t deadline_ns;         /* of the search for a fix */
};

struct load_replay load_replay_of(struct arena *scratch, const struct process *process);
void load_replay_close(struct load_replay *replay);
#define AUTO_LOAD_REPLAY(name, scratch, process)                                                   \
    __attribute__((cleanup(load_replay_close))) struct load_replay name =                          \
        load_replay_of(scratch, process)

const char *load_replay_getenv(const struct load_replay *replay, const char *name);

/* The model of exec, in the process's folder and with its PATH. */
struct execution load_replay_exec(struct load_replay *replay, const char *path);
/* Likewise for execvp's search. `directory` is NULL for the process's own. */
const char *load_replay_which(struct load_replay *replay, const char *name, const char *directory);

/* False if the process's program is not one that a dynamic loader brings up. */
bool load_replay_prepare(struct load_replay *replay);

/* False for an object that a dlopen mapped and then gave up. */
bool object_stayed_loaded(const struct object *object);
/* What dlerror said right after the call at this index, or NULL. */
const char *dlerror_after(const struct process *process, int call);

/* Called for a dlopen that did not work, with its dsos from `first` on still in the link map. */
struct dlopen_callback {
    void (*failed)(void *context, struct link_map *link, int call, size_t first);
    void *context;
};

/* The link map at the process's end, with the objects that no recorded call accounts for. */
struct link_map *load_replay_all(struct load_replay *replay,
                                 const struct dlopen_callback *callback);

struct replayed_load {
    struct link_map *link;
    size_t first; /* of the dsos that the last step added */
    struct link_errors errors;
};

/* Start-up with other inputs, the calls before `call` that worked, and then that call. */
struct replayed_load load_replay_up_to(struct load_replay *replay, const struct link_inputs *inputs,
                                       int call);
