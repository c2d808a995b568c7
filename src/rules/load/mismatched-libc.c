/* A part of glibc comes from another installation than the loader. */
#include "base/text.h"
#include "rules/load/obstacle.h"

static void tell_releases(const struct telling *it)
{
    const struct clue *loader = obstacle_clue(it->obstacle, CLUE_LOADER);
    const struct clue *libc = obstacle_clue(it->obstacle, CLUE_RELEASE);
    if (loader && libc && loader->amount && libc->amount && loader->amount != libc->amount)
        SAY(it, "It is from glibc %s, and the loader %s is from glibc %s.",
            tell_release(it, libc->amount), tell_text(it, loader->subject),
            tell_release(it, loader->amount));
    else if (loader)
        SAY(it, "It disagrees with the installation of the loader %s over %s.",
            tell_text(it, loader->subject), tell_text(it, it->obstacle->name));
    SAY(it,
        "The loader and the parts of glibc share private interfaces, and work only as one build.");
}

static void tell(const struct telling *it)
{
    const struct copy *file = &it->obstacle->file;
    HEADLINE(it, "%s does not belong to the program's dynamic loader", tell_text(it, file->path));
    tell_chain(it);
    tell_winner(it);
    tell_releases(it);
    tell_copies(it);
    if (!tell_cure(it) && !it->obstacle->copies.count)
        ADVISE(it, "keep %s out of the search, so that the loader's own copy is found",
               tell_text(it, file->path));
    if (file->path && (!it->finding->fix.count ||
                       (file->source != SOURCE_CACHE && file->source != SOURCE_DEFAULT)))
        ADVISE(
            it,
            "to use that glibc, start the program through its own loader, with --library-path %s",
            tell_quoted(it, path_folder(it->arena, file->path)));
}

OBSTACLE_HOOKS(OBSTACLE_LIBC, tell)

const struct rule rule_mismatched_libc = {
    .id = "mismatched-libc",
    .rank = RANK_LOAD_CAUSE,
    .summary = "libc comes from another installation than the loader",
    .explanation =
        "A program names its loader by an absolute path, but libc.so.6 is searched for like any "
        "library. A bundle, "
        "sysroot or container image on the library path therefore pairs one glibc's loader with "
        "another's libc. "
        "The result is an error about GLIBC_PRIVATE or a missing version, or a crash before main.\n"
        "Take that folder off the path. A program that really needs the other glibc must be "
        "started through that "
        "glibc's own loader.",
    .explain = explain,
    .warn = warn,
};
