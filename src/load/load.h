/* Why a process did not load, or would not. It reads files, and runs nothing.
 * Detecting is cheap and completing is not, so the caller chooses in between:
 * load_detect or load_predict, then load_complete for a few obstacles, then load_finish. */
#pragma once

#include "load/detection.h"

/* What the steps share, so that no file is read twice. It must not be moved. */
struct load {
    struct arena *arena, scratch;
    struct process *process;
    struct load_replay replay;
    struct detection detection;
    bool has_inferred_calls; /* which the process keeps until load_finish */
};

/* Gives a failed process the obstacles that it met. `run` shows what the scripts above it did to
 * the environment. `claims` share the search for a fix. */
void load_detect(struct load *load, struct arena *arena, struct process *process,
                 const struct processes *run, struct claims *claims);
/* Gives a process that was not run the objects that it would load and the obstacles that it would
 * meet. */
void load_predict(struct load *load, struct arena *arena, struct process *process,
                  bool with_choices);
/* Adds to one of its obstacles or shadows the causes, and searches the disk for a way round it. */
void load_complete(struct load *load, const struct obstacle *obstacle);
/* The part of that which needs no search: whether a C++ symbol that a library leaves to its host is
 * there under another spelling. */
void load_note_spellings(struct load *load);
/* Gives a process that failed after it had loaded its shadowed libraries. */
void load_detect_shadows(struct load *load);
/* Moves the obstacles into the arena, and releases the rest. */
void load_finish(struct load *load);

/* Follows #! lines from `process->path`, and leaves there the file that the kernel would map. */
void load_resolve(struct arena *arena, struct process *process);
/* The paths of the objects that were seen; else of those that the loader would have mapped. */
struct strings load_object_paths(struct arena *arena, const struct process *process);
