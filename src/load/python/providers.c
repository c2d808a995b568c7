/* None of them is run. What lies nearby is offered only if no other user can change it.
 * Ranks share which interpreters had the module, and each tries those again, with every check. */
#include "load/python/providers.h"

#include <elf.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/root_file.h"
#include "base/text.h"
#include "load/python/module_copy.h"

enum { PROVIDER_LIMIT = 3, CANDIDATE_LIMIT = 64, NEIGHBOUR_LIMIT = 500, LIST_LIMIT = 64 << 10 };

struct search {
    struct arena *arena;
    const struct process *process;
    const struct installation *own;
    const struct python_module *module;
    struct python *python;
    struct strings tried;
    struct strings useful; /* the interpreters that have the module */
    bool is_repeated;      /* `useful` is another rank's, and no others are tried */
};

static bool is_ours(const struct search *search, const char *path)
{
    struct stat status;
    return root_stat(search->process->root, path, &status) == 0 &&
           (status.st_uid == 0 || status.st_uid == geteuid()) && !(status.st_mode & S_IWOTH) &&
           (!(status.st_mode & S_IWGRP) || status.st_gid == getegid());
}

/* A version manager's script of the same name may start any Python. */
static bool is_program(const struct search *search, const char *path)
{
    return root_access(search->process->root, path, X_OK) == 0 &&
           text_equal(root_read(search->arena, search->process->root, path, SELFMAG, NULL), ELFMAG);
}

static bool provide(struct search *search, const struct installation *installation,
                    const struct python_folder *folder, const char *executable, bool is_chosen)
{
    struct module_copy copy = module_copy_find(installation, folder, search->module);
    if (!copy.supply || search->python->providers.count == PROVIDER_LIMIT ||
        !(is_chosen || (is_ours(search, folder->path) && is_ours(search, copy.path))))
        return false;
    vec_each (provider, &search->python->providers)
        if (root_same_file(search->process->root, provider->folder, folder->path))
            return true;
    vec_add(search->arena, &search->python->providers, {executable, folder->path});
    return true;
}

/* `is_chosen`: the user's own environment names it. */
static void try_interpreter(struct search *search, const char *executable, bool is_chosen)
{
    if (search->tried.count == CANDIDATE_LIMIT || strings_contain(&search->tried, executable) ||
        (search->is_repeated && !strings_contain(&search->useful, executable)) ||
        !is_program(search, executable))
        return;
    vec_add(search->arena, &search->tried, executable);
    struct installation other = {
        search->arena, search->process, executable,
        .version = version_of_executable(search->arena, search->process, executable)};
    const char *venv = installation_venv(&other);
    struct strings libraries = {0};
    if (!other.version && venv)
        libraries = folder_list(search->arena, search->process,
                                path_from(search->arena, venv, "lib"), "python3.*");
    vec_each (library, &libraries)
        other.version = python_version_in_path(search->arena, *library);
    if (!other.version || !(is_chosen || is_ours(search, executable)))
        return;
    struct python_folders folders = search_path_of(&other);
    vec_each (folder, &folders)
        if (folder->origin >= FOLDER_STANDARD &&
            provide(search, &other, folder, executable, is_chosen)) {
            if (!search->is_repeated)
                vec_add(search->arena, &search->useful, executable);
            return;
        }
}

/* A repeated search lists no folder. It takes the entries that lead to a useful interpreter. */
static struct strings entries_of(const struct search *search, const char *folder,
                                 const char *pattern)
{
    struct arena *arena = search->arena;
    struct strings entries = {0};
    if (!search->is_repeated)
        return folder_list(arena, search->process, folder, pattern);
    const char *start = path_from(arena, folder, "x");
    size_t length = strlen(start) - 1;
    vec_each (executable, &search->useful) {
        if (strncmp(*executable, start, length) != 0)
            continue;
        const char *name =
            arena_strndup(arena, *executable + length, strcspn(*executable + length, "/"));
        if (fnmatch(pattern, name, 0) == 0)
            vec_add(arena, &entries, path_from(arena, folder, name));
    }
    return entries;
}

static void try_environment(struct search *search, const char *prefix, bool is_chosen)
{
    if (prefix && *prefix == '/' && (is_chosen || is_ours(search, prefix)))
        try_interpreter(search, path_from(search->arena, prefix, "bin/python"), is_chosen);
}

static void try_environments_in(struct search *search, const char *folder)
{
    struct strings entries = entries_of(search, folder, "*");
    for (size_t i = 0; i < entries.count && i < NEIGHBOUR_LIMIT; i++)
        if (folder_has(search->process, entries.at[i], "pyvenv.cfg") ||
            folder_has(search->process, entries.at[i], "conda-meta"))
            try_environment(search, entries.at[i], false);
}

/* A script in a project's subfolder does not see the project's package. */
static void try_project(struct search *search, const char *folder)
{
    if (!folder || !is_ours(search, folder))
        return;
    const char *paths[] = {folder, path_from(search->arena, folder, "src")};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        provide(search, search->own, &(struct python_folder){.path = paths[i]}, NULL, false);
    try_environments_in(search, folder);
}

static void try_path(struct search *search, const char *path)
{
    struct strings folders = text_split(search->arena, path ? path : "", ":");
    vec_each (folder, &folders) {
        if (**folder != '/')
            continue;
        try_interpreter(search, path_from(search->arena, *folder, "python3"), true);
        struct strings versioned = entries_of(search, *folder, "python3.*[0-9]");
        vec_each (executable, &versioned)
            try_interpreter(search, *executable, true);
    }
}

/* conda lists the environments that the user has made, wherever they are. */
static void try_home(struct search *search, const char *home)
{
    struct arena *arena = search->arena;
    const char *list =
        root_read(arena, search->process->root, path_from(arena, home, ".conda/environments.txt"),
                  LIST_LIMIT, NULL);
    struct strings prefixes = text_split(arena, list ? list : "", "\r\n");
    vec_each (prefix, &prefixes)
        try_environment(search, *prefix, false);
    try_environments_in(search, home);
    try_environments_in(search, path_from(arena, home, ".virtualenvs"));
}

static void try_all(struct search *search)
{
    struct arena *arena = search->arena;
    const struct installation *own = search->own;
    const struct strings *environment = &search->process->private_environment;
    const char *home = strings_value(environment, "HOME");
    if (own->home)
        try_interpreter(search, own->executable, true);
    try_environment(search, strings_value(environment, "VIRTUAL_ENV"), true);
    try_environment(search, strings_value(environment, "CONDA_PREFIX"), true);
    try_project(search, search->process->directory);
    vec_each (folder, &search->python->folders)
        if (folder->origin == FOLDER_OF_SCRIPT) {
            try_project(search, folder->path);
            try_project(search, path_folder(arena, folder->path));
        }
    try_path(search, strings_value(environment, "PATH"));
    try_environments_in(
        search, path_from(arena, path_folder(arena, path_folder(arena, own->executable)), "envs"));
    if (home)
        try_home(search, home);
}

static struct strings question_of(const struct search *search)
{
    static const char *const variables[] = {"HOME", "PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
    struct arena *arena = search->arena;
    struct strings question = {0};
    vec_add(arena, &question, search->module->wanted);
    vec_add(arena, &question, search->own->executable);
    vec_add(arena, &question, search->process->directory);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        vec_add(arena, &question,
                strings_value(&search->process->private_environment, variables[i]));
    vec_each (folder, &search->python->folders)
        vec_add(arena, &question, folder->path);
    return question;
}

void providers_find(struct claims *claims, const struct installation *own,
                    const struct python_module *module, struct python *python)
{
    struct search search = {own->arena, own->process, own, module, .python = python};
    struct strings question = question_of(&search);
    struct claim claim = claim_take(claims, &question);
    search.is_repeated = claim.is_answered;
    search.useful = claim.answer;
    try_all(&search);
    if (!claim.is_answered)
        claim_settle(&claim, &search.useful);
}
