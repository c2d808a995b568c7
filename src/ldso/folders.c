/* Spack gives a program one folder for each library. Trying each name in each folder would take
 * quadratic time, so a long list that is asked often is read once into an index. */
#include "ldso/folders.h"

#include <string.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"

enum { LONG_LIST = 16, MANY_LOOKUPS = 16 };

static bool is_folder(struct loader *loader, const char *path)
{
    struct stat status;
    void **known = map_place(loader->files->arena, &loader->folders, path);
    if (*known)
        return *(const char *)*known;
    /* One that is left out must be searched, so that the cache learns who asked. */
    *known = "yes";
    WORKER_PART (loader->files->path_part, path)
        if (root_stat(loader->files->root, path, &status) || !S_ISDIR(status.st_mode))
            *known = "";
    return *(const char *)*known;
}

static void append(struct arena *arena, struct folder_list *list, struct folder folder)
{
    if (folder.exists && !list->cut_short)
        vec_add(arena, &list->existing, list->folders.count);
    vec_add(arena, &list->folders, folder);
}

static void add_subfolders(struct loader *loader, struct folder_list *list, const char *path,
                           const char *entry)
{
    struct arena *arena = loader->files->arena;
    const char *absent = "/";
    vec_each (name, &loader->subfolders) {
        if (text_starts(*name, absent))
            continue;
        const char *top = arena_strndup(arena, *name, strcspn(*name, "/"));
        if (!is_folder(loader, path_from(arena, path, top)))
            absent = top;
        else if (is_folder(loader, path_from(arena, path, *name)))
            append(arena, list, (struct folder){path_from(arena, path, *name), entry, true, true});
    }
}

/* An older glibc takes any relative entry for a folder, and gives up the list at ENOTDIR. */
static bool ends_list(const struct loader *loader, const char *path, const char *entry)
{
    return !loader->musl && loader->release < RELEASE_SKIPS_FILE_ENTRIES && !strchr("/$", *entry) &&
           root_access(loader->files->root, path, F_OK) == 0;
}

void folders_add(struct loader *loader, struct folder_list *list, struct map *seen,
                 const char *path, const char *entry)
{
    struct arena *arena = loader->files->arena;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = arena_strndup(arena, path, length);
    if (!map_mark(arena, seen, path))
        return;
    bool exists = is_folder(loader, path);
    if (exists)
        add_subfolders(loader, list, path, entry);
    else
        list->cut_short |= ends_list(loader, path, entry);
    append(arena, list, (struct folder){path, entry, exists, false});
}

/* Each trial of a fix makes a new list of nearly the same folders. NULL if it cannot be listed. */
static const struct strings *names_in(struct loader *loader, const char *path)
{
    struct arena *arena = loader->files->arena;
    struct strings *names = map_get(&loader->listings, path);
    DIR *folder = NULL;
    if (!names)
        WORKER_PART (loader->files->path_part, path)
            folder = root_opendir(loader->files->root, path);
    if (!folder)
        return names;
    names = *map_place(arena, &loader->listings, path) = arena_alloc(arena, sizeof *names);
    for (const struct dirent *file; (file = readdir(folder));)
        vec_add(arena, names, arena_strdup(arena, file->d_name));
    closedir(folder);
    return names;
}

static bool index_folder(struct loader *loader, struct folder_list *list, size_t position)
{
    struct arena *arena = loader->files->arena;
    const struct strings *names = names_in(loader, list->folders.at[position].path);
    if (!names)
        return false;
    vec_each (name, names) {
        void **positions = map_place(arena, &list->index, *name);
        if (!*positions)
            *positions = arena_alloc(arena, sizeof(struct positions));
        vec_add(arena, (struct positions *)*positions, position);
    }
    return true;
}

struct positions folders_holding(struct loader *loader, struct folder_list *list, const char *name)
{
    if (++list->lookups == MANY_LOOKUPS && list->existing.count >= LONG_LIST) {
        /* A folder may be searchable but not listable. The index is then of no use. */
        list->indexed = true;
        vec_each (position, &list->existing)
            list->indexed = list->indexed && index_folder(loader, list, *position);
    }
    if (!list->indexed)
        return list->existing;
    const struct positions *positions = map_get(&list->index, name);
    return positions ? *positions : (struct positions){0};
}
