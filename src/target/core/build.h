/* Whether a file is the build that a core's process had loaded. */
#pragma once

#include "target/core/contents.h"

/* Of an ELF file, as the core holds it. */
struct first_page {
    unsigned char bytes[MEMORY_PAGE];
    uint64_t bias;
};

/* False if the core lacks the page at `start`, or it is not ELF. */
bool first_page_read(struct first_page *page, const struct core_file *file, uint64_t start);
/* Also false if the program headers are not in it. Sets the bias. */
bool first_page_open(struct first_page *page, const struct core_file *file, uint64_t start);
/* False past the last. */
bool first_page_segment(const struct first_page *page, size_t index, GElf_Phdr *segment);

/* Sets the object's bias and build id, as far as the core holds them. */
void build_identify(struct arena *arena, const struct core_file *file, struct core_object *object);

enum build_match {
    BUILD_ABSENT,
    BUILD_OTHER,
    /* These three fit a core that has no build id to go by. */
    BUILD_UNPROVED, /* newer than the core: a copy, or a rebuild of the same size */
    BUILD_ALIKE,    /* newer, but its contents agree, which says nothing of its source lines */
    BUILD_OLDER,
    BUILD_SAME,
};
/* After a match, the object has its bias. */
enum build_match build_compare(const struct core_file *file, struct core_object *object,
                               const char *path);
