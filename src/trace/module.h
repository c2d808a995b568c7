/* How a program is told where one of the auditor's modules is. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

struct module {
    const char *name; /* for LD_PRELOAD or LD_AUDIT; NULL if there is no module */
    int fd;           /* what the name leads to, if it goes through /proc; else 0 */
};

/* Passes over a NULL path. */
void module_open(struct arena *arena, struct module *module, const char *path);
void module_close(struct module *module);
#define AUTO_MODULE(name) __attribute__((cleanup(module_close))) struct module name = {0}

/* Whether that process could open the module, and the log. If not, its loader would complain. */
bool module_reaches(const struct module *module, pid_t pid);
/* Whether running this file would change the user, the group or the capabilities. */
bool module_is_barred_by_privilege(const char *program);
