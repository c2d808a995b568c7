/* What the rules about CUDA all say: the call, the driver, the kernels, and who must act. */
#pragma once

#include "rules/cuda/cuda_case.h"
#include "rules/load/obstacle.h"

typedef void cuda_teller(const struct cuda_case *it);
bool cuda_explain(const struct inquiry *inquiry, struct finding *finding, enum cuda_cause cause,
                  cuda_teller *tell);
bool cuda_warn(const struct inquiry *inquiry, struct finding *finding, enum cuda_cause cause,
               cuda_teller *tell);

/* Defines `explain`, which serves the probe too, and `warn`. */
#define CUDA_HOOKS(cause, tell)                                                                    \
    static bool explain(const struct inquiry *inquiry, struct finding *finding)                    \
    {                                                                                              \
        return cuda_explain(inquiry, finding, cause, tell);                                        \
    }                                                                                              \
    static bool warn(const struct inquiry *inquiry, struct finding *finding)                       \
    {                                                                                              \
        return cuda_warn(inquiry, finding, cause, tell);                                           \
    }

/* Short enough for a sentence; "?" for NULL. */
const char *cuda_text(const struct cuda_case *it, const char *text);
const char *cuda_program(const struct cuda_case *it);
/* NULL if no libcuda is known. */
const char *cuda_driver_path(const struct cuda_case *it);
/* "CUDA_ERROR_NO_DEVICE (100)" */
const char *cuda_error_words(const struct cuda_case *it, int error);
/* "NVIDIA H200 (sm_90)" */
const char *cuda_gpu_words(const struct cuda_case *it);
/* The program's command line, or a stand-in for one that is too long. */
const char *cuda_command(const struct cuda_case *it);
/* The innermost function of the program's own in a call's backtrace; else the calling object. */
const char *cuda_caller_words(const struct cuda_case *it, const struct cuda_call *call);

/* Evidence: the call that failed, its stage and its callers. */
void cuda_tell_call(const struct cuda_case *it);
/* Evidence: which libcuda, and why that one. */
void cuda_tell_driver(const struct cuda_case *it);
void cuda_tell_kernels(const struct cuda_case *it, const char *heading);
/* Evidence: the device code that does not fit, and the GPU. Also sets the subject. */
void cuda_tell_code(const struct cuda_case *it);
/* The name of the file that holds that code. */
const char *cuda_code_words(const struct cuda_case *it);
/* Evidence: how the probe fared, and who must act. */
void cuda_tell_actor(const struct cuda_case *it, enum actor actor);

/* cuda_advice.c */
/* A real driver that the loader did not take; NULL if there is none. */
const struct driver_file *cuda_better_driver(const struct cuda_case *it);
/* Evidence and fixes that lead the loader away from its choice, or to the better driver.
 * False if no change of environment can. */
bool cuda_fix_driver_choice(const struct cuda_case *it);
/* Fixes for a container or a job that was given no GPU. False if it is in neither. */
bool cuda_fix_surroundings(const struct cuda_case *it);
/* A fix: build the device code for this GPU. */
void cuda_fix_target(const struct cuda_case *it);
/* A fix that unsets a variable, and the remedy if the user's shell is what set it. */
void cuda_fix_unset(const struct cuda_case *it, const char *name);
