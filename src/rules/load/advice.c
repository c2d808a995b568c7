/* A change of the environment comes first, since it needs no rebuild. */
#include "rules/load/advice.h"

#include <string.h>

#include "base/text.h"

#include "rules/remedy.h"

/* Where no variable leads the loader to the copy. */
static void advise_relinking(struct context *it, const char *path)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *needer = obstacle_needer(obstacle), *folder = path_folder(it->arena, path);
    const char *unsafe = obstacle_unsafe(obstacle, path);
    bool by_path = obstacle->library && strchr(obstacle->library, '/');
    if (by_path && text_equal(obstacle->library, obstacle->attempt.request)) {
        add_offer(it, unsafe, "have %s ask for %s instead", path_base(needer), brief(it, path));
    } else if (by_path) {
        add_evidence(it, "It is asked for by its path, as happens when a library has no soname, so "
                         "no search path applies.");
        add_offer(it, unsafe, "patchelf --replace-needed %s %s %s", quoted(it, obstacle->library),
                  quoted(it, path), quoted(it, needer));
        add_offer(it, unsafe, "or link %s again, against that copy", path_base(needer));
    } else if (strchr(folder, ':')) {
        add_offer(it, unsafe,
                  "no search path can hold a colon, so rename %s, and put it on LD_LIBRARY_PATH",
                  brief(it, folder));
    } else {
        add_offer(it, unsafe, "link %s again with %s%s",
                  path_base(obstacle->file.owner ? obstacle->file.owner : needer),
                  quoted(it, arena_printf(it->arena, "-Wl,-rpath,%s", folder)),
                  obstacle->file.owner ? " before its other run paths" : "");
    }
}

bool obstacle_advise_copy(struct context *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct copy *fitting = obstacle_fitting_copy(obstacle);
    const struct clue *clue;
    bool changed = remedy_advise(it, &it->obstacle->changes);
    if (!fitting || !fitting->path)
        return false;

    const char *otherwise = changed ? "or " : "";
    if ((clue = obstacle_clue(obstacle, CLUE_SET_BY_MODULE)))
        add_offer(it, it->finding.remedy.unsafe, "%smodule unload %s", otherwise,
                  quoted(it, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_OFFERED_BY_MODULE)))
        add_offer(it, obstacle_unsafe(obstacle, clue->detail), "%smodule load %s", otherwise,
                  quoted(it, clue->detail));
    if (!changed)
        it->finding.actor = ACTOR_DEVELOPER;
    if (!changed || (obstacle->file.source == SOURCE_RPATH && !strchr(fitting->path, ':')))
        advise_relinking(it, fitting->path);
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

void obstacle_advise_repair(struct context *it, const struct copy *file)
{
    const char *path = file->path ? file->path : "?";
    add_fact(it, "path", file->path);
    if (file->flaw == FLAW_LFS_POINTER)
        add_fix(it, "git -C %s lfs pull", quoted(it, path_folder(it->arena, path)));
    else if (file->flaw == FLAW_NO_EXECUTE)
        add_fix(it, "chmod +x %s", quoted(it, path));
    else if (file->flaw == FLAW_UNREADABLE)
        add_fix(it, "have its owner open it, and the folders above it: chmod a+rX %s",
                quoted(it, path));
    else
        add_fix(it, "%s: %s", brief(it, path_base(path)), repair_words(file->flaw));
}
