/* What --scan met, apart from the causes. */
#pragma once

#include "base/vec.h"

/* The causes that the text gives in full, and for which the disk is searched for a fix. */
enum { SCAN_CAUSES_SHOWN = 10 };

/* The entries that are no program or library for this machine, or were met before. */
struct passed_over {
    int not_elf; /* scripts, data and linker scripts */
    int links;   /* symbolic ones, and further names of a file in its folder */
    int special; /* FIFOs, sockets and devices, and the kernel's own file systems */
    int other_machine, debug_files, object_files, cores;
    int images; /* static, without an execute bit: kernels and firmware */
};

struct scan_totals {
    struct strings paths; /* as the user typed them */
    int checked;          /* programs and libraries */
    int failed, warned;   /* of those */
    /* Of those too: libraries that take symbols, libraries or a run path from what loads them. */
    struct strings plug_ins;
    int unchecked; /* folders and files, each named in `unseen` */
    struct passed_over passed_over;
};
