/* Two copies of one library took part in the failure. */
#include "base/text.h"
#include "rules/crash/cause.h"

static const char *tie_words(struct arena *arena, const struct duplicate *copies)
{
    if (copies->symbol)
        return arena_printf(
            arena, "On the way to the failure, one copy was bound to the other's %s%s.",
            cause_name(arena, copies->symbol),
            copies->tie == TIED_DESTROYED ? ", so the same data is destroyed twice" : "");
    if (copies->tie == TIED_REFUSAL)
        return "One copy gave up after the other had run, as a runtime does that finds itself "
               "already started.";
    if (copies->tie == TIED_STATE)
        return "The failing copy read a variable that is set only in the other.";
    return arena_printf(arena, "%s from the other copy.", cause_tie_words(copies->tie));
}

static void tell_copy(const struct inquiry *inquiry, struct finding *finding, const char *path)
{
    const struct object *object = process_object(inquiry->process, path);
    const char *parent = object ? object->needed_by : NULL;
    finding_evidence(inquiry->arena, finding, "  %s%s%s", cause_name(inquiry->arena, path),
                     parent ? ", loaded for " : "", parent ? path_base(parent) : "");
}

static void describe(const struct inquiry *inquiry, struct finding *finding,
                     const struct duplicate *copies)
{
    struct arena *arena = inquiry->arena;
    if (copies->shared_exports)
        finding_evidence(arena, finding,
                         "They share %d of %d exported names:", copies->shared_exports,
                         copies->exports);
    tell_copy(inquiry, finding, copies->first);
    tell_copy(inquiry, finding, copies->second);
    if (copies->embedder)
        finding_fix(arena, finding,
                    "%s seems to have a static copy linked in: link both against one shared "
                    "library instead, or hide the copy with -Wl,--exclude-libs,ALL",
                    path_base(copies->embedder));
    else
        finding_fix(arena, finding,
                    "keep one copy: rebuild or reinstall what loads them against the same library");
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    vec_each (copies, &inquiry->process->crash.copies) {
        if (!copies->tie || !cause_may_be_named(inquiry->process))
            continue;
        finding_summary(arena, finding, "two copies of one library collided: %s and %s",
                        path_base(copies->first), path_base(copies->second));
        describe(inquiry, finding, copies);
        finding_evidence(arena, finding, "%s", tie_words(arena, copies));
        cause_tell_symptom(inquiry, finding);
        finding->subject = copies->second;
        return true;
    }
    return false;
}

static bool find_by_name(const struct inquiry *inquiry, struct duplicate *copies)
{
    const struct objects *objects = &inquiry->process->objects;
    struct strings stems = {0};
    vec_each (object, objects) {
        const char *stem = object->unloaded ? NULL : library_stem(inquiry->arena, object->path);
        for (size_t i = 0; stem && i < stems.count; i++)
            if (library_stems_match(stems.at[i], stem) &&
                !text_equal(objects->at[i].path, object->path)) {
                *copies = (struct duplicate){.first = objects->at[i].path, .second = object->path};
                return true;
            }
        vec_add(inquiry->arena, &stems, stem);
    }
    return false;
}

/* Packages that bundle their libraries make copies common, so a run that works is left in peace. */
static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    const struct process *process = inquiry->process;
    struct duplicate copies;
    if (process->crash.copies.count)
        copies = process->crash.copies.at[0];
    else if (!outcome_failed(&process->outcome) || !find_by_name(inquiry, &copies))
        return false;
    finding->subject = copies.second;
    finding_summary(inquiry->arena, finding,
                    "two copies of one library are loaded, which may be harmless: %s and %s",
                    path_base(copies.first), path_base(copies.second));
    describe(inquiry, finding, &copies);
    return true;
}

const struct rule rule_duplicate_runtime = {
    .id = "duplicate-runtime",
    .rank = RANK_DUPLICATE_RUNTIME,
    .summary = "two copies or versions of one library took part in the failure",
    .explanation =
        "Two objects hold the same library: their names differ only by a version or a packager's "
        "hash, both are OpenMP runtimes, or one exports nearly all that the other does, as when a "
        "static copy was linked into it. Each copy has its own state, while the loader binds "
        "their shared names to one of them.\n"
        "The verdict needs a tie: one copy was bound to the other on the way to the fault, "
        "failed on a value from it or on state that only the other had set, or aborted after the "
        "other had started. Otherwise two copies are a warning, and only in a run that failed.",
    .explain = explain,
    .warn = warn,
};
