/* Whether a program's message speaks of an error of the driver. */
#pragma once

#include "rules/last_message.h"

/* By the driver's name for it, or by the runtime's name or text. */
bool cuda_error_is_in(const struct message *message, int error);
/* It has a word that starts so, in any letter case, and is no part of a path. */
bool spoken_has_word(const struct message *message, const char *start);
/* It has the word CUDA or GPU, or the name of a CUDA library. */
bool cuda_is_spoken_of(const struct message *message);
/* One line has both CUDA and fork. */
bool cuda_fork_is_spoken_of(const struct message *message);
