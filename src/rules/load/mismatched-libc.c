/* A part of glibc comes from another installation than the loader. */
#include "base/text.h"
#include "rules/load/advice.h"
#include "rules/load/obstacle.h"

static void describe_releases(struct context *it)
{
    const struct clue *loader = obstacle_clue(it->obstacle, CLUE_LOADER);
    const struct clue *libc = obstacle_clue(it->obstacle, CLUE_RELEASE);
    if (loader && libc && loader->amount && libc->amount && loader->amount != libc->amount)
        add_evidence(it, "It is from glibc %s, and the loader %s is from glibc %s.",
                     obstacle_release_words(it, libc->amount), brief(it, loader->subject),
                     obstacle_release_words(it, loader->amount));
    else if (loader)
        add_evidence(it, "It disagrees with the installation of the loader %s over %s.",
                     brief(it, loader->subject), brief(it, it->obstacle->name));
    add_evidence(
        it,
        "The loader and the parts of glibc share private interfaces, and work only as one build.");
}

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_LIBC))
        return false;
    const struct copy *file = &it->obstacle->file;
    set_summary(it, "%s does not belong to the program's dynamic loader", brief(it, file->path));
    obstacle_describe_chain(it);
    obstacle_describe_winner(it);
    describe_releases(it);
    obstacle_describe_copies(it);
    const struct container *container = &it->process->container;
    bool is_hosts = container_has_image(container) && container_has_bound(container, file->path);
    bool has_copy = obstacle_advise_copy(it);
    if (is_hosts) {
        add_fix(it,
                "%sdo not bind the host's %s into the container: the image's loader needs the "
                "image's own",
                has_copy ? "or " : "", brief(it, path_base(file->path)));
        return true;
    }
    if (!has_copy && !it->obstacle->copies.count)
        add_fix(it, "keep %s out of the search, so that the loader's own copy is found",
                brief(it, file->path));
    if (file->path && (!it->finding.fix.count ||
                       (file->source != SOURCE_CACHE && file->source != SOURCE_DEFAULT)))
        add_offer(
            it, obstacle_unsafe(it->obstacle, file->path),
            "to use that glibc, start the program through its own loader, with --library-path %s",
            quoted(it, path_folder(it->arena, file->path)));
    return true;
}

const struct rule rule_mismatched_libc = {
    .id = "mismatched-libc",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_LOAD_CAUSE,
    .actor = ACTOR_USER,
    .facts = "library needed_by path variable",
    .summary = "libc comes from another installation than the loader",
    .explanation = "A program names its loader by an absolute path, but libc.so.6 is searched for "
                   "like any library. A bundle, sysroot or container image on the library path "
                   "therefore pairs one glibc's loader with another's libc. The result is an error "
                   "about GLIBC_PRIVATE or a missing version, or a crash before main.\n"
                   "Take that folder off the path. A program that really needs the other glibc "
                   "must be started through that glibc's own loader.",
};
