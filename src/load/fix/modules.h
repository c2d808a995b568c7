/* Environment Modules and Lmod, as far as their files can be read without running them. */
#pragma once

#include "load/inquest.h"

/* Whether a variable of this name usually holds the root of an installation. */
bool modules_names_prefix(const char *variable);
/* The loaded module that seems to have added this entry to a path, or NULL. */
const char *modules_setting(struct inquest *inquest, const char *entry);

struct module_folder {
    const char *folder, *module;
};
struct module_folders VEC(struct module_folder);
/* The folders that the modules on MODULEPATH would add to `variable`. */
struct module_folders modules_offering(struct inquest *inquest, const char *variable);
