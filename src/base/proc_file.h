/* The files in /proc/PID. */
#pragma once

#include <sys/types.h>

#include "base/file.h"

const char *proc_path(struct arena *arena, pid_t pid, const char *name);
/* Both give NULL on failure. */
const char *proc_text(struct arena *arena, pid_t pid, const char *name);
const char *proc_link(struct arena *arena, pid_t pid, const char *name);
/* "cmdline" or "environ"; empty on failure. */
struct strings proc_list(struct arena *arena, pid_t pid, const char *name);
/* 0 if it has none, or has gone. */
pid_t proc_parent(pid_t pid);
