/* How a program is told where one of the auditor's modules is. */
#pragma once

#include "model/process.h"

/* As much of a module as the loader maps. */
struct auditor_image {
    const char *bytes;
    size_t size;
};

struct auditor_file {
    const char *path;           /* NULL if there is no module */
    const char *name;           /* for LD_PRELOAD or LD_AUDIT */
    int fd;                     /* what the name leads to, if it goes through /proc; else 0 */
    struct auditor_image image; /* empty until a process has needed a copy */
};

/* How a process can get at a module. */
enum auditor_reach {
    REACH_SHARED,  /* by its name; and at the log through our descriptor */
    REACH_BY_NAME, /* but it must make its own log */
    REACH_BY_COPY, /* it must make a memfd for the module too */
    REACH_NONE,
};

/* Passes over a NULL path. */
void auditor_file_open(struct arena *arena, struct auditor_file *module, const char *path);
void auditor_file_close(struct auditor_file *module);
#define AUTO_AUDITOR_FILE(name)                                                                    \
    __attribute__((cleanup(auditor_file_close))) struct auditor_file name = {0}

enum auditor_reach auditor_file_reach(const struct auditor_file *module,
                                      const struct process *process);
/* For a worker. Empty if the file cannot be read. */
struct auditor_image auditor_file_read_image(struct arena *arena,
                                             const struct auditor_file *module);
/* Into the empty memfd at that path. */
bool auditor_file_copy(const struct auditor_file *module, const char *memfd);
/* Whether running this file would change the user, the group or the capabilities. */
bool auditor_file_is_barred_by_privilege(const char *program);
