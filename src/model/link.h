/* How a program was built, and how the CUDA stack fared under each way of linking. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

enum link_form { LINK_FORM_NONE, LINK_FORM_STATIC, LINK_FORM_SHARED };

/* An object from classic ICC, and the cuBLAS calls in it that take cuDoubleComplex by value. */
struct legacy_caller {
    const char *object, *compiler;
    struct strings calls;
};

/* What the executable's ELF file shows. Only `legacy_callers` is looked for in every run. */
struct build {
    struct strings compilers;
    enum link_form cudart, libstdcxx, intel_runtime;
    bool links_driver;
    struct strings modes; /* the rows of the table that are linked the same way */
    bool compared;        /* this is the process whose rows the table marks */
    struct VEC(struct legacy_caller) legacy_callers;
};

enum link_status { LINK_SKIPPED, LINK_OK, LINK_BUILT, LINK_EXPECTED_FAILURE, LINK_FAILED };
enum link_mark { LINK_NOT_REACHED, LINK_STOPPED, LINK_PASSED };

enum link_column {
    LINK_COLUMN_BUILT,
    LINK_COLUMN_LOADED,
    LINK_COLUMN_CONSTRUCTORS,
    LINK_COLUMN_MAIN,
    LINK_COLUMN_CUINIT,
    LINK_COLUMN_KERNEL,
    LINK_COLUMNS
};

/* The verdict of the rules on a row's program. */
struct link_diagnosis {
    const char *id, *summary;
    struct strings evidence, fix;
};

struct link_mode {
    const char *mode;
    enum link_status status;
    const char *reason;      /* NULL if there is nothing to remark on */
    struct strings commands; /* all that built it, in order; they end with any that failed */
    const char *command;     /* the same on one line, or the one that failed; NULL if none ran */
    enum link_mark marks[LINK_COLUMNS];
    bool matches; /* the user's program is linked this way */
    bool kept;    /* built by an earlier call with the same --link-dir */
    const char *device;
    double relative_error; /* the largest of its runs; 0 if no grid was compared */
    struct link_diagnosis diagnosis;
};
struct link_modes VEC(struct link_mode);

static inline bool link_mode_passed(const struct link_mode *row, enum link_column column)
{
    return row->marks[column] == LINK_PASSED;
}
