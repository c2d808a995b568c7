/* Words the fixes that the rules about exec and loading share. A command is a line of its own,
 * so that it can be pasted. */
#include <string.h>

#include "base/text.h"
#include "rules/load/obstacle.h"

enum { LONG_VALUE = 500 };

/* A long list is edited in place, which keeps the command short. */
static const char *value_words(const struct telling *telling, const struct change *change)
{
    struct arena *arena = telling->arena;
    const char *name = change->variable;
    if (strlen(change->value) <= LONG_VALUE && !change->script)
        return tell_quoted(telling, change->value);
    const char *front = change->front ? tell_quoted(telling, change->front) : "";
    const char *back = change->back ? tell_quoted(telling, change->back) : "";
    if (change->removed && strlen(change->value) <= LONG_VALUE)
        return tell_quoted(telling, change->value);
    if (change->removed)
        return arena_printf(
            arena,
            "%s%s\"$(printf '%%s\\n' \"$%s\" | tr : '\\n' | grep -vxF -e %s | paste -sd :)\"%s%s",
            front, *front ? ":" : "", name, tell_quoted(telling, change->removed), *back ? ":" : "",
            back);
    if (change->front)
        return arena_printf(arena, "%s\"${%s:+:$%s}\"", front, name, name);
    return arena_printf(arena, "\"${%s:+$%s:}\"%s", name, name, back);
}

static const char *command_for(const struct telling *telling, const struct change *change)
{
    if (!change->value)
        return arena_printf(telling->arena, "unset %s", change->variable);
    return arena_printf(telling->arena, "export %s=%s", change->variable,
                        value_words(telling, change));
}

/* An empty value unsets a variable of the loader, and unlike no value it can override another. */
static const char *setting_of(struct arena *arena, const struct change *change, bool overrides)
{
    if (!change->value && !overrides)
        return change->variable;
    return arena_printf(arena, "%s=%s", change->variable, change->value ? change->value : "");
}

bool tell_changes(const struct telling *telling)
{
    const struct changes *changes = &telling->obstacle->changes;
    const struct change *overridden = NULL;
    struct strings commands = {0};
    struct remedy remedy = {0};
    vec_each (change, changes)
        overridden = change->variable && change->script ? change : overridden;
    vec_each (change, changes) {
        if (!change->variable)
            continue;
        vec_add(telling->arena, &commands, command_for(telling, change));
        vec_add(telling->arena, &remedy.variables, setting_of(telling->arena, change, overridden));
    }
    if (!commands.count)
        return false;
    const char *command = strings_join(telling->arena, &commands, "; ");
    if (!overridden)
        ADVISE(telling, "%s", command);
    else if (overridden->by_program)
        ADVISE(telling, "%s gives the program an environment of its own, so have it pass: %s",
               tell_text(telling, overridden->script),
               text_command(telling->arena, &remedy.variables));
    else
        ADVISE(telling,
               "in %s, which sets the variable itself, add before it starts the program: %s",
               tell_text(telling, overridden->script), command);
    remedy.program = overridden ? telling->process->path : NULL;
    /* Only glibc's loader heeds a second setting. */
    const char *loader = overridden ? telling->process->image.interpreter : NULL;
    if (!overridden ||
        (!text_equal(overridden->variable, "PATH") && loader && !strstr(loader, "ld-musl")))
        telling->finding->remedy = remedy;
    return true;
}

/* Where no variable leads the loader to the copy. */
static void tell_lasting_cure(const struct telling *telling, const char *path)
{
    const struct obstacle *obstacle = telling->obstacle;
    const char *needer = obstacle_needer(obstacle), *folder = path_folder(telling->arena, path);
    bool by_path = obstacle->library && strchr(obstacle->library, '/');
    if (by_path && text_equal(obstacle->library, obstacle->attempt.request)) {
        ADVISE(telling, "have %s ask for %s instead", path_base(needer), tell_text(telling, path));
    } else if (by_path) {
        SAY(telling, "It is asked for by its path, as happens when a library has no soname, so no "
                     "search path applies.");
        ADVISE(telling, "patchelf --replace-needed %s %s %s",
               tell_quoted(telling, obstacle->library), tell_quoted(telling, path),
               tell_quoted(telling, needer));
        ADVISE(telling, "or link %s again, against that copy", path_base(needer));
    } else if (strchr(folder, ':')) {
        ADVISE(telling,
               "no search path can hold a colon, so rename %s, and put it on LD_LIBRARY_PATH",
               tell_text(telling, folder));
    } else {
        ADVISE(telling, "link %s again with %s%s",
               path_base(obstacle->file.owner ? obstacle->file.owner : needer),
               tell_quoted(telling, arena_printf(telling->arena, "-Wl,-rpath,%s", folder)),
               obstacle->file.owner ? " before its other run paths" : "");
    }
}

bool tell_cure(const struct telling *telling)
{
    const struct obstacle *obstacle = telling->obstacle;
    const struct copy *cure = obstacle_fitting_copy(obstacle);
    const struct clue *clue;
    bool changed = tell_changes(telling);
    if (!cure || !cure->path)
        return false;
    const char *otherwise = changed ? "or " : "";
    if ((clue = obstacle_clue(obstacle, CLUE_SET_BY_MODULE)))
        ADVISE(telling, "%smodule unload %s", otherwise, tell_quoted(telling, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_OFFERED_BY_MODULE)))
        ADVISE(telling, "%smodule load %s", otherwise, tell_quoted(telling, clue->detail));
    if (!changed || (obstacle->file.source == SOURCE_RPATH && !strchr(cure->path, ':')))
        tell_lasting_cure(telling, cure->path);
    return true;
}

static const char *repair_words(enum flaw flaw)
{
    switch (flaw) {
    case FLAW_DANGLING:
        return "restore the link's target, or install its package again";
    case FLAW_LINK_LOOP:
        return "remove the looping links, and install its package again";
    case FLAW_OTHER_CLASS:
    case FLAW_OTHER_CPU:
    case FLAW_OTHER_SYSTEM:
        return "get or build a version for this machine";
    case FLAW_HTML:
        return "the download gave an error or login page, so check its address and fetch it again";
    case FLAW_LINKER_SCRIPT:
        return "only the linker reads such scripts, so ask for the library that it names instead";
    case FLAW_LINK_AS_TEXT:
        return "check it out or unpack it again with links kept (git config core.symlinks true)";
    case FLAW_TRUNCATED:
    case FLAW_EMPTY:
        return "check the disk quota and free space, then copy or install it again";
    case FLAW_MALFORMED:
        return "rebuild or reinstall it, without strip, patchelf or other post-processing";
    case FLAW_NOT_A_LIBRARY:
        return "build it with -shared -fPIC";
    case FLAW_BUSY:
        return "wait for the copy or the link step to finish; fuser shows who has it open";
    case FLAW_NO_DLOPEN:
        return "link it without that flag, or load it at start-up with LD_PRELOAD";
    case FLAW_NOEXEC_MOUNT:
        return "copy it to a file system that allows execution, since no mode bits can help";
    default:
        return "remove it, and install the real file";
    }
}

void tell_repair(const struct telling *telling, const struct copy *file)
{
    const char *path = file->path ? file->path : "?";
    if (file->flaw == FLAW_LFS_POINTER)
        ADVISE(telling, "git -C %s lfs pull",
               tell_quoted(telling, path_folder(telling->arena, path)));
    else if (file->flaw == FLAW_NO_EXECUTE)
        ADVISE(telling, "chmod +x %s", tell_quoted(telling, path));
    else if (file->flaw == FLAW_UNREADABLE)
        ADVISE(telling, "have its owner open it, and the folders above it: chmod a+rX %s",
               tell_quoted(telling, path));
    else
        ADVISE(telling, "%s: %s", tell_text(telling, path_base(path)), repair_words(file->flaw));
}
