/* The search for libraries and programs outside the loader's own path, within a budget. */
#pragma once

#include "load/fix/modulefiles.h"

/* The search goes where the program never did, and must not wait long for a dead mount there. */
enum { SCAN_STALL_MS = 1500 };

struct place {
    const char *folder;
    int depth;                          /* of the subfolders to enter */
    const char *reason;                 /* "near the program" */
    const struct module_folder *module; /* that would put it on the path; may be NULL */
};
struct places VEC(struct place);

struct found_file {
    const char *path, *name;
    struct place place;
    bool matters; /* see scan_keep */
};

struct scan {
    struct load_replay *replay;
    const char *wanted; /* a name to note besides those of shared libraries; may be NULL */
    struct places places;
    size_t next_place, entries;
    bool cut_short;
    const char *module_variable;
    struct map visited;
    struct VEC(struct found_file) found;
    bool has_ended;
    struct claim claim; /* see scan_claim.h */
};

/* Reads folders only as far as it must. False past the last file. */
bool scan_at(struct scan *scan, size_t index, struct found_file *found);
/* Marks a file that bears on the result. Ranks that reuse the scan get no others. Returns true. */
bool scan_keep(struct scan *scan, size_t index);
