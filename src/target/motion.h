/* Tells a thread that works from one that waits, by two looks at the same process. */
#pragma once

#include "target/target.h"
#include "target/unwind.h"

struct sampled_frame {
    uint64_t pc, sp;
    uint64_t digest; /* of its part of the stack, and of the registers that it can count on */
};

struct sampled_thread {
    pid_t id;
    struct VEC(struct sampled_frame) frames; /* innermost first */
    uint64_t script_digest;
    struct registers registers;
    int64_t cpu_ns;
};

struct sampled_globals {
    uint64_t start, digest;
};

/* The first look. It names nothing, and so is quick. */
struct sample {
    struct VEC(struct sampled_thread) threads;
    struct VEC(struct sampled_globals) globals; /* of the objects on those stacks */
};

struct sample motion_sample(struct target *target);
/* Undoes what the first look did to the names of the threads' system calls. */
void motion_name_restarted_calls(struct target *target, const struct sample *earlier);
/* `frames` are the thread's now. Only those outside the call that it waits in count. */
enum motion motion_since(struct target *target, const struct sample *earlier,
                         const struct target_thread *thread, const struct frames *frames);
