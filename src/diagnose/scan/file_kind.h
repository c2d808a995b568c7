/* Which ELF files are not meant to be loaded on this machine. */
#pragma once

#include "ldso/file_cache.h"
#include "model/scan.h"

/* The count that the file adds to; NULL for a program or a library, sound or not. */
int *file_kind_passed_over(struct file_cache *files, const char *path, struct passed_over *counts);
