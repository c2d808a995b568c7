/* The command line of cudiag-starter. The program's own arguments follow these. */
#pragma once

#define STARTER_NAME "cudiag-starter"

enum starter_argument {
    STARTER_REPLY = 1,   /* the descriptor for the new process's pid */
    STARTER_GATE,        /* the descriptor on which that process waits for one byte */
    STARTER_EXEC_ERRORS, /* the descriptor for the errno of a failed exec */
    STARTER_IS_TEXT,     /* 1 if a shell may run the file, should the kernel refuse it */
    STARTER_PATH,
    STARTER_PROGRAM_ARGUMENTS,
};
