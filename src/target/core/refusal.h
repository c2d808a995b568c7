/* What to tell a user whose file is no core. Both return false. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* For one that is empty, or is no regular file. */
bool core_refuse_kind(const char *path, const struct stat *status, struct error *error);
/* For one that is not ELF. A packed core gets the command that unpacks it. */
bool core_refuse_other_data(const char *path, struct error *error);
