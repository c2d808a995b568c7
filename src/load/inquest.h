/* One process under examination, and the model's replay of what it loaded. */
#pragma once

#include "ldso/trouble.h"
#include "model/process.h"

enum { AT_START = -1 };

struct inquest {
    struct arena *arena; /* scratch: what goes into the process is copied out */
    struct shelf shelf;
    const struct process *process;
    const struct processes *family; /* the whole run; may be NULL */
    struct scene scene;             /* it has no loader if the program has none */
    struct map held;                /* the identities of the objects that took hold */
    bool *worked;                   /* for each of the calls, once it has been replayed */
    int64_t deadline_ns;            /* of the search for a cure */
};

void inquest_close(struct inquest *inquest);
#define AUTO_INQUEST(name, scratch, of)                                                            \
    __attribute__((cleanup(inquest_close))) struct inquest name = {                                \
        .arena = (scratch), .shelf.arena = (scratch), .process = (of)}

const char *inquest_variable(const struct inquest *inquest, const char *name);
/* False if the process's program is not one that a dynamic loader brings up. */
bool inquest_set_scene(struct inquest *inquest);

/* False for an object that a dlopen mapped and then gave up. */
bool inquest_took_hold(const struct object *object);
/* What dlerror said right after the call at this index, or NULL. */
const char *inquest_error_of(const struct process *process, int call);

/* Called for a dlopen that did not work, with its nodes from `first` on still in the link. */
struct observer {
    void (*failed)(void *context, struct link *link, int call, size_t first);
    void *context;
};

/* The link map at the process's end, with the objects that no recorded call accounts for. */
struct link *inquest_follow(struct inquest *inquest, const struct observer *observer);

struct replay {
    struct link *link;
    size_t first; /* of the nodes that the last step added */
    struct troubles troubles;
};

/* Start-up in another scene, the calls before `call` that worked, and then that call. */
struct replay inquest_replay(struct inquest *inquest, const struct scene *scene, int call);
