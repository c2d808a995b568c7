/* What the files of a new program tell about how it may be watched. For a worker. */
#pragma once

#include "elf/image.h"
#include "trace/exec/auditor_file.h"
#include "trace/exec/initial_stack.h"

struct executable {
    struct process process; /* gains its image, and its root, script or path */
    bool readable, privileged;
    enum auditor_reach reach;
    struct auditor_image auditor_image; /* if it is the first that needs a copy */
    struct traits traits;
    const char *leak_checker; /* why it must not be traced, or NULL */
    const char *unfit;        /* what kind of program it is, if the auditor cannot enter it */
    uint64_t line_count;      /* of a shell: its address, or 0 */
    uint64_t main;            /* the address, if it was asked for and found */
};

/* For a process at its exec stop. */
void executable_of_process(struct arena *arena, struct executable *executable,
                           const struct initial_stack *block, const struct auditor_file *auditor,
                           bool find_main);
/* For the path of a program or script that is yet to be run. */
void executable_of_path(struct arena *arena, struct executable *executable);
