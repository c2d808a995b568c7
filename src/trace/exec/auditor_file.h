/* How a program is told where one of the auditor's modules is. */
#pragma once

#include "model/process.h"

struct auditor_file {
    const char *name; /* for LD_PRELOAD or LD_AUDIT; NULL if there is no module */
    int fd;           /* what the name leads to, if it goes through /proc; else 0 */
};

/* Passes over a NULL path. */
void auditor_file_open(struct arena *arena, struct auditor_file *module, const char *path);
void auditor_file_close(struct auditor_file *module);
#define AUTO_AUDITOR_FILE(name)                                                                    \
    __attribute__((cleanup(auditor_file_close))) struct auditor_file name = {0}

/* Whether that process sees the module, and cudiag. If not, its loader would complain. */
bool auditor_file_reaches(const struct auditor_file *module, const struct process *process);
/* Whether running this file would change the user, the group or the capabilities. */
bool auditor_file_is_barred_by_privilege(const char *program);
