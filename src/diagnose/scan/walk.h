/* The ELF files under some paths. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/worker.h"
#include "model/evidence.h"

/* Reading one path, in the worker of a scan. */
extern const struct worker_part walk_path_part;

struct tree_walk {
    struct arena *arena;          /* of the walk's own lists */
    struct arena *evidence_arena; /* of what it adds to the evidence */
    struct evidence *evidence;
    bool shows_progress;
    int64_t shown_ns;

    struct strings roots;           /* the real paths of the operands that are folders */
    struct names files;             /* real paths, in an order that the names alone decide */
    struct map folders;             /* the paths of those that were listed */
    struct strings outside_folders; /* for `unseen`: the links to them, which are not followed */

    /* These are private. */
    struct map identities;
    struct strings links;
};

/* False if one of the evidence's paths does not exist. Links to folders are followed only there. */
bool walk_paths(struct tree_walk *walk, struct error *error);
/* Counts and names a folder or a file that could not be checked. */
void walk_note_unchecked(struct tree_walk *walk, const char *path, const char *why);
/* Whether it is time to write the progress line again. */
bool walk_progress_is_due(struct tree_walk *walk);
