/* Where a command that was not found is to be had. */
#pragma once

#include "host/claim.h"
#include "model/process.h"

/* Fills in the provider if the command is a shell function whose file is at hand. */
void missing_command_find_function(struct arena *arena, const struct process *process,
                                   struct missed_command *missed);
/* Fills it in if a search of the likely folders and of the modules finds the program. */
void missing_command_search(struct arena *arena, struct claims *claims, const struct processes *run,
                            const struct process *process, struct missed_command *missed);
