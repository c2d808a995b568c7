/* Which users and groups are other people's. A static program cannot use the name service, so an
 * account that the files under /etc lack is taken for someone else's. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

/* Ready for use with only `arena` set. */
struct accounts {
    struct arena *arena;
    bool read;
    struct strings users, groups; /* lines */
    uid_t first_user;             /* below these are the system's */
    gid_t first_group;
};

/* "ada", or "uid 1001". */
const char *accounts_user_name(struct accounts *accounts, uid_t user);
/* "another user, ada (uid 1001),"; NULL for this user, root and the system's accounts. */
const char *accounts_other_user(struct accounts *accounts, uid_t user);
/* Likewise; NULL for a group that holds only those. */
const char *accounts_other_group(struct accounts *accounts, gid_t group);
