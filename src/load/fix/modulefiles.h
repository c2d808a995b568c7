/* Environment Modules and Lmod, as far as their files can be read without running them. */
#pragma once

#include "load/load_replay.h"

/* Whether a variable of this name usually holds the root of an installation. */
bool modulefiles_names_prefix(const char *variable);
/* The loaded module that seems to have added this entry to a path, or NULL. */
const char *modulefiles_setting(struct load_replay *replay, const char *entry);
/* The last loaded module whose file sets this variable, or NULL. */
const char *modulefiles_setting_variable(struct load_replay *replay, const char *variable);

struct module_folder {
    const char *folder, *module, *modulefile;
};
struct module_folders VEC(struct module_folder);
/* The folders that the modules on MODULEPATH would add to `variable`. */
struct module_folders modulefiles_offering(struct load_replay *replay, const char *variable);
/* Notes the module as another way to the fix, which is `unsafe` or not. `offer` may be NULL. */
void modulefiles_note_offer(struct load_replay *replay, struct obstacle *obstacle,
                            const struct module_folder *offer, const char *unsafe);
