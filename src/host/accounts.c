/* Reads passwd(5), group(5) and login.defs(5), once an account that is not root's is met. */
#include "host/accounts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { FILE_LIMIT = 16 << 20, USUAL_FIRST_ID = 1000 };
/* Fields of a line, after its name. The second is a user's group, or a group's members. */
enum { ID = 2, MEMBERSHIP = 3 };

static struct strings lines_of(struct arena *arena, const char *path)
{
    return text_split(arena, file_read(arena, path, FILE_LIMIT, NULL), "\n");
}

static unsigned first_id(const struct strings *settings, const char *name)
{
    vec_each (line, settings)
        if (text_starts(*line, name))
            return strtoul(*line + strlen(name), NULL, 10);
    return USUAL_FIRST_ID;
}

static void read_files(struct accounts *accounts)
{
    if (accounts->read)
        return;
    struct strings settings = lines_of(accounts->arena, "/etc/login.defs");
    accounts->users = lines_of(accounts->arena, "/etc/passwd");
    accounts->groups = lines_of(accounts->arena, "/etc/group");
    accounts->first_user = first_id(&settings, "UID_MIN");
    accounts->first_group = first_id(&settings, "GID_MIN");
    accounts->read = true;
}

/* The rest of the line from this field on; empty if it has too few. */
static const char *from_field(const char *line, int field)
{
    while (field-- && (line = strchr(line, ':')))
        line++;
    return line ? line : "";
}

static bool has_number(const char *line, int field, unsigned number)
{
    const char *text = from_field(line, field);
    char *end;
    return strtoul(text, &end, 10) == number && end > text;
}

static const char *line_of(const struct strings *lines, unsigned id)
{
    vec_each (line, lines)
        if (has_number(*line, ID, id))
            return *line;
    return NULL;
}

static bool is_other(const struct accounts *accounts, uid_t user)
{
    return user && user != geteuid() && user >= accounts->first_user;
}

const char *accounts_user_name(struct accounts *accounts, uid_t user)
{
    read_files(accounts);
    const char *line = line_of(&accounts->users, user);
    return line ? arena_strndup(accounts->arena, line, strcspn(line, ":"))
                : arena_printf(accounts->arena, "uid %u", user);
}

const char *accounts_other_user(struct accounts *accounts, uid_t user)
{
    if (!user || user == geteuid())
        return NULL;
    read_files(accounts);
    if (!is_other(accounts, user))
        return NULL;
    const char *line = line_of(&accounts->users, user);
    return line ? arena_printf(accounts->arena, "another user, %.*s (uid %u),",
                               (int)strcspn(line, ":"), line, user)
                : arena_printf(accounts->arena, "another user (uid %u)", user);
}

static bool lists_another(const struct accounts *accounts, gid_t group, const char *group_line)
{
    SCRATCH_ARENA(scratch);
    struct strings members = text_split(&scratch, from_field(group_line, MEMBERSHIP), ",");
    size_t strangers = 0;
    vec_each (member, &members)
        strangers += **member != 0;
    vec_each (line, &accounts->users) {
        bool listed = **line && strings_contain(
                                    &members, arena_strndup(&scratch, *line, strcspn(*line, ":")));
        if ((listed || has_number(*line, MEMBERSHIP, group)) &&
            is_other(accounts, strtoul(from_field(*line, ID), NULL, 10)))
            return true;
        strangers -= listed && strangers;
    }
    return strangers > 0;
}

/* Accounts from LDAP are in no file, and usually have `users` or the same group as we do, unless
 * each has a group with its own number. */
static bool may_have_unlisted(const struct accounts *accounts, gid_t group, const char *line)
{
    if (group == geteuid() && group == getegid())
        return false;
    if (!line)
        return group >= accounts->first_group;
    return text_starts(line, "users:") ||
           (group == getegid() && !line_of(&accounts->users, geteuid()));
}

const char *accounts_other_group(struct accounts *accounts, gid_t group)
{
    read_files(accounts);
    const char *line = line_of(&accounts->groups, group);
    if (!lists_another(accounts, group, line ? line : "") &&
        !may_have_unlisted(accounts, group, line))
        return NULL;
    return line ? arena_printf(accounts->arena, "other users, in the group %.*s (gid %u),",
                               (int)strcspn(line, ":"), line, group)
                : arena_printf(accounts->arena, "other users, in the group with gid %u,", group);
}
