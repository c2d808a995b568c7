/* Follows a path a name at a time, as the kernel does. Whoever can write to a folder on the way can
 * put something else in its place, unless the sticky bit keeps them from another's entry. */
#include "host/write_access.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/root_file.h"
#include "base/text.h"

enum { LINK_LIMIT = 40, OVERFLOW_UID = 65534 };

struct file {
    const char *path; /* free of links */
    const struct file *folder;
    bool exists, sticky;
    const char *target;         /* of a link */
    const char *owner, *writer; /* if they are other people */
};

struct write_access write_access_of(struct arena *arena, const struct root *root)
{
    return (struct write_access){.arena = arena, .root = root, .accounts.arena = arena};
}

static const char *acl_entry_writer(struct write_access *access, const struct stat *status,
                                    const struct posix_acl_xattr_entry *entry)
{
    int tag = le16toh(entry->e_tag);
    if (!(le16toh(entry->e_perm) & ACL_WRITE))
        return NULL;
    if (tag == ACL_USER)
        return accounts_other_user(&access->accounts, le32toh(entry->e_id));
    if (tag != ACL_GROUP && tag != ACL_GROUP_OBJ)
        return NULL;
    return accounts_other_group(&access->accounts,
                                tag == ACL_GROUP ? le32toh(entry->e_id) : status->st_gid);
}

/* With an ACL, the mode's group bits are its mask: the most that any of its entries allows. */
static const char *writer_of(struct write_access *access, const char *path,
                             const struct stat *status)
{
    static const char name[] = "system.posix_acl_access";
    if (status->st_mode & S_IWOTH)
        return "every user";
    if (!(status->st_mode & S_IWGRP))
        return NULL;
    path = root_path(access->arena, access->root, path);
    ssize_t size = getxattr(path, name, NULL, 0);
    char *acl = size > 0 ? arena_alloc(access->arena, size) : NULL;
    if (!acl || getxattr(path, name, acl, size) != size)
        return accounts_other_group(&access->accounts, status->st_gid);
    const char *writer = NULL;
    struct posix_acl_xattr_entry entry;
    for (size_t at = sizeof(struct posix_acl_xattr_header);
         !writer && at + sizeof entry <= (size_t)size; at += sizeof entry)
        writer = acl_entry_writer(access, status, memcpy(&entry, acl + at, sizeof entry));
    return writer;
}

/* In a user namespace every owner from outside shows as nobody, root too. */
static bool is_unmapped_root(const struct write_access *access, const char *path, uid_t owner)
{
    static const char *const system_folders[] = {"/usr/", "/lib/", "/lib64/",
                                                 "/bin/", "/etc/", NULL};
    struct stat usr;
    return owner == OVERFLOW_UID &&
           (!strchr(path + 1, '/') || text_starts_any(path, system_folders)) &&
           root_stat(access->root, "/usr", &usr) == 0 && usr.st_uid == OVERFLOW_UID;
}

static const struct file *file_at(struct write_access *access, const struct file *folder,
                                  const char *path)
{
    struct stat status;
    struct file *file = map_get(&access->files, path);
    if (file)
        return file;
    file = *map_place(access->arena, &access->files, path) =
        arena_alloc(access->arena, sizeof *file);
    *file = (struct file){.path = path, .folder = folder ? folder : file};
    if (!(file->exists = root_lstat(access->root, path, &status) == 0))
        return file;
    file->sticky = S_ISDIR(status.st_mode) && status.st_mode & S_ISVTX;
    if (!is_unmapped_root(access, path, status.st_uid))
        file->owner = accounts_other_user(&access->accounts, status.st_uid);
    if (S_ISLNK(status.st_mode))
        file->target = root_readlink(access->arena, access->root, path);
    else if (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode))
        file->writer = writer_of(access, path, &status);
    return file;
}

static const char *reason(struct write_access *access, const struct file *file)
{
    const char *path = text_quote(access->arena, file->path);
    if (file->owner)
        return arena_printf(access->arena, "%s owns and can write to %s", file->owner, path);
    return file->writer ? arena_printf(access->arena, "%s can write to %s", file->writer, path)
                        : NULL;
}

const char *write_access_to(struct write_access *access, const char *path)
{
    struct arena *arena = access->arena;
    const struct file *top = file_at(access, NULL, "/"), *at = top;
    for (int links = 0; *(path += strspn(path, "/")) && links <= LINK_LIMIT;) {
        const char *name = arena_strndup(arena, path, strcspn(path, "/"));
        path += strlen(name);
        if (at->owner || (at->writer && !at->sticky))
            break;
        if (text_equal(name, ".") || text_equal(name, "..")) {
            at = name[1] ? at->folder : at;
            continue;
        }
        const struct file *next =
            file_at(access, at, arena_printf(arena, "%s/%s", at == top ? "" : at->path, name));
        if (!next->exists)
            break;
        if (!next->target) {
            at = next;
        } else if (next->owner && at->writer) {
            return reason(access, next);
        } else {
            path = arena_printf(arena, "%s%s", next->target, path);
            at = *path == '/' ? top : at;
            links++;
        }
    }
    return reason(access, at);
}

const char *write_access_to_code(struct write_access *access, const char *path)
{
    const char *unsafe = write_access_to(access, path);
    return unsafe ? unsafe : write_access_to(access, path_folder(access->arena, path));
}

const char *write_access_within(struct write_access *access, const char *folder,
                                bool only_libraries)
{
    const char *unsafe = write_access_to(access, folder);
    DIR *list = unsafe ? NULL : root_opendir(access->root, folder);
    for (const struct dirent *it; list && !unsafe && (it = readdir(list));)
        if (it->d_type != DT_DIR &&
            (!only_libraries || text_ends(it->d_name, ".so") || strstr(it->d_name, ".so.")))
            unsafe = write_access_to(access, path_from(access->arena, folder, it->d_name));
    if (list)
        closedir(list);
    return unsafe;
}
