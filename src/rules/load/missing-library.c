/* A library that the loader's search does not find. */
#include <string.h>

#include "base/text.h"
#include "rules/load/obstacle.h"

enum { FOLDERS_SHOWN = 6, OTHERS_SHOWN = 5, CLUES_SHOWN = 4, ABSENT_SHOWN = 3 };

static const struct runtime {
    const char *stems, *owner, *flag;
} runtimes[] = {
    {"libsvml libimf libintlc libirng libirc libifcore libifcoremt libifport",
     "the Intel compilers", "-static-intel"},
    {"libiomp5", "the Intel compilers' OpenMP", "-qopenmp-link=static"},
    {"libgfortran", "gfortran", "-static-libgfortran"},
    {"libquadmath", "gfortran", "-static-libquadmath (GCC 13 or later)"},
    {"libstdc++", "g++", "-static-libstdc++"},
    {"libgcc_s", "GCC", "-static-libgcc"},
    {"libgomp", "GCC's OpenMP", "-Wl,-Bstatic -lgomp -Wl,-Bdynamic"},
    {"libasan", "GCC's AddressSanitizer", "-static-libasan"},
    {"libtsan", "GCC's ThreadSanitizer", "-static-libtsan"},
    {"libubsan", "GCC's UndefinedBehaviorSanitizer", "-static-libubsan"},
    {"libc++ libc++abi", "Clang", "-static-libstdc++"},
    {"libomp", "Clang's OpenMP", "-static-openmp"},
    {"libflang libflangrti libpgmath", "Flang", "-static-flang-libs"},
    {"libnvc libnvf libnvomp libnvcpumath libnvhpcatm libacchost libaccdevice",
     "the NVIDIA HPC compilers", "-static-nvidia"},
    {"libpgc libpgf90 libpgf90rtl", "the PGI compilers", "-Bstatic_pgi"},
    {"libcudart", "nvcc", "-cudart=static"},
};

static const struct runtime *runtime_of(struct arena *arena, const char *name)
{
    const char *stem = arena_strndup(arena, name, strcspn(name, "."));
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        struct strings stems = text_split(arena, runtimes[i].stems, " ");
        if (strings_contain(&stems, stem))
            return &runtimes[i];
    }
    return NULL;
}

static const char *list_name(const struct clue *clue)
{
    return clue->amount == SOURCE_RPATH     ? "RPATH"
           : clue->amount == SOURCE_RUNPATH ? "RUNPATH"
                                            : "LD_LIBRARY_PATH";
}

static bool tell_entry(const struct telling *it, const struct clue *clue)
{
    const char *entry = tell_text(it, clue->subject), *list = list_name(clue);
    if (clue->kind == CLUE_LITERAL_ENTRY && text_starts(entry, "RIGIN"))
        SAY(it, "%s has %s: make swallowed the start of $ORIGIN, which a makefile writes $$ORIGIN.",
            list, entry);
    else if (clue->kind == CLUE_LITERAL_ENTRY || clue->kind == CLUE_IDLE_LITERAL)
        SAY(it, "%s has the literal entry %s: the loader does not expand ~ or variables.", list,
            entry);
    else if (clue->kind == CLUE_STRAY_ENTRY)
        SAY(it,
            "%s has the entry %s, where %s was meant: only a colon separates, and quotes, blanks "
            "and a carriage return count as part of the name.",
            list, tell_quoted(it, entry), tell_text(it, clue->detail));
    else if (clue->kind == CLUE_FILE_ENTRY)
        SAY(it, "%s has %s, which is a file: it takes folders.", list, entry);
    else if (clue->kind == CLUE_RELATIVE_ENTRY)
        SAY(it, "%s has the relative entry %s, which does not exist from %s.", list, entry,
            tell_text(it, clue->detail));
    else
        return false;
    return true;
}

static void tell_reason(const struct telling *it, const struct clue *clue)
{
    const char *subject = tell_text(it, clue->subject), *detail = tell_text(it, clue->detail);
    const char *needer = path_base(obstacle_needer(it->obstacle));
    if (clue->kind == CLUE_NOT_INHERITED)
        SAY(it,
            "The RUNPATH of %s lists %s, but a RUNPATH is not inherited: it serves only that "
            "object's own needs, not those of %s.",
            path_base(detail), subject, needer);
    else if (clue->kind == CLUE_RPATH_DISABLED)
        SAY(it,
            "The RPATH of %s lists %s, but %s has a RUNPATH, which switches inherited RPATHs off.",
            path_base(detail), subject, needer);
    else if (clue->kind == CLUE_SCRIPT_DROPPED)
        SAY(it, "LD_LIBRARY_PATH had %s, until %s replaced the variable.", subject,
            tell_script(it, clue));
    else if (clue->kind == CLUE_NOT_EXPORTED)
        SAY(it, "%s sets %s but does not export it, so the program never got it.",
            tell_script(it, clue), subject);
    else if (clue->kind == CLUE_CACHE_OUTDATED)
        SAY(it, "The cache is stale: %s lists %s, which is gone.", detail, subject);
    else if (clue->kind == CLUE_CACHE_LACKS)
        SAY(it,
            "The cache is stale: ld.so.conf names %s, which has the library, but %s does not lead "
            "there.",
            subject, detail);
    else if (clue->kind == CLUE_NODEFLIB)
        SAY(it,
            "%s was linked with -z nodefaultlib (NODEFLIB), so the system's folders are not "
            "searched.",
            needer);
    else if (clue->kind == CLUE_SECURE_MODE)
        SAY(it,
            "%s is setuid, setgid or has file capabilities, so the loader ignores LD_LIBRARY_PATH "
            "and any $ORIGIN that leads outside the system's folders.",
            subject);
}

static void tell_absent_folders(const struct telling *it)
{
    struct strings folders = {0};
    vec_each (clue, &it->obstacle->clues)
        if (clue->kind == CLUE_ABSENT_ENTRY)
            vec_add(it->arena, &folders,
                    arena_printf(it->arena, "%s (%s%s%s)", clue->subject, list_name(clue),
                                 clue->detail ? " of " : "",
                                 clue->detail ? path_base(clue->detail) : ""));
    if (folders.count)
        SAY(it, "On the search path, but absent: %s.", tell_list(it, &folders, ABSENT_SHOWN));
}

static void tell_search(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    size_t entries = 0;
    vec_each (clue, &obstacle->clues) {
        if (entries < CLUES_SHOWN || clue->kind == CLUE_LITERAL_ENTRY ||
            clue->kind == CLUE_STRAY_ENTRY)
            entries += tell_entry(it, clue);
        tell_reason(it, clue);
    }
    if (it->process->loading.cache.path)
        SAY(it, "%s %s.", tell_text(it, it->process->loading.cache.path),
            copy_flaw_words(it->arena, &it->process->loading.cache));
    tell_absent_folders(it);
    tell_copies(it);
    if (obstacle->searched.count)
        SAY(it, "The loader %s in: %s.", obstacle->search_seen ? "was seen to look" : "looks",
            tell_list(it, &obstacle->searched, FOLDERS_SHOWN));
    if (obstacle->others.count)
        SAY(it, "Missing too: %s.", tell_list(it, &obstacle->others, OTHERS_SHOWN));
}

static void advise_on_reasons(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const struct clue *clue;
    if ((clue = obstacle_clue(obstacle, CLUE_SCRIPT_DROPPED)) && clue->amount)
        ADVISE(
            it,
            "make %s keep the old value: LD_LIBRARY_PATH=...${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
            tell_text(it, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_NOT_EXPORTED)))
        ADVISE(it, "for good, write export before that setting in %s", tell_text(it, clue->detail));
    if ((clue = obstacle_clue(obstacle, CLUE_NOT_INHERITED)))
        ADVISE(it, "for good, link %s with -Wl,--disable-new-dtags, or give %s an rpath of its own",
               path_base(tell_text(it, clue->detail)), path_base(obstacle_needer(obstacle)));
    if (obstacle_clue(obstacle, CLUE_CACHE_LACKS) || obstacle_clue(obstacle, CLUE_CACHE_OUTDATED))
        ADVISE(it, "have the administrator rebuild the cache, by running ldconfig");
}

static void advise_without_cure(const struct telling *it, const char *name)
{
    const struct copy *other = NULL;
    vec_each (copy, &it->obstacle->copies) {
        if (copy->flaw == FLAW_UNLINKED && copy->path) {
            ADVISE(it, "ldconfig -n %s", tell_quoted(it, path_folder(it->arena, copy->path)));
            return;
        }
        if (copy->source && copy->flaw != FLAW_OTHER_CLASS) {
            tell_repair(it, copy);
            return;
        }
        other = !other && copy->flaw == FLAW_OTHER_SONAME ? copy : other;
    }
    const struct clue *cpu = obstacle_clue(it->obstacle, CLUE_HOST_CPU);
    if (other && text_equal(it->obstacle->name, it->obstacle->attempt.request))
        ADVISE(it,
               "install %s, or use a build of the program that asks for %s: different sonames are "
               "not interchangeable",
               name, tell_text(it, other->detail));
    else if (other)
        ADVISE(it,
               "rebuild %s against %s, or install %s: different sonames are not interchangeable",
               path_base(obstacle_needer(it->obstacle)), tell_text(it, other->detail), name);
    else if (strchr(name, '/'))
        ADVISE(it, "put the library at that path, or correct the path");
    else
        ADVISE(it,
               "load the module, or install the package, that has %s for %s, and put its folder on "
               "LD_LIBRARY_PATH",
               name, cpu ? cpu->subject : "this machine");
}

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *name = tell_text(it, obstacle->name);
    const struct runtime *runtime = runtime_of(it->arena, path_base(name));
    if (obstacle->occasion == OCCASION_PRELOAD)
        HEADLINE(it, "%s is to be preloaded, but was not found", name);
    else if (obstacle->occasion == OCCASION_DLOPEN &&
             text_equal(obstacle->name, obstacle->attempt.request))
        HEADLINE(it, "%s tried to open %s, which was not found",
                 path_base(process_name(it->process)), name);
    else
        HEADLINE(it, "%s needs %s, which was not found", path_base(obstacle_needer(obstacle)),
                 name);
    tell_chain(it);
    if (runtime)
        SAY(it, "It is a runtime library of %s.", runtime->owner);
    const struct copy *cure = obstacle_fitting_copy(obstacle);
    if (cure && cure->path && text_equal(name, obstacle->attempt.request) && !strchr(name, '/') &&
        text_equal(path_folder(it->arena, cure->path), it->process->directory))
        SAY(it, "dlopen does not look in the working directory, unless the name has a slash: ./%s",
            name);
    tell_search(it);
    if (obstacle->occasion == OCCASION_PRELOAD)
        ADVISE(it, "correct or remove that entry of LD_PRELOAD or ld.so.preload");
    else if (!tell_cure(it))
        advise_without_cure(it, name);
    advise_on_reasons(it);
    if (runtime)
        ADVISE(it, "or link with %s, so that this runtime is not needed", runtime->flag);
}

OBSTACLE_HOOKS(OBSTACLE_LIBRARY, tell)

const struct rule rule_missing_library = {
    .id = "missing-library",
    .rank = RANK_LOAD,
    .summary = "the loader's search does not find a library",
    .explanation = "The loader looks for a library in the RPATH of the object that needs it and of "
                   "those above it, in "
                   "LD_LIBRARY_PATH, in that object's own RUNPATH, in ld.so.cache and in the "
                   "system's folders. It passes "
                   "over dangling links and files for another CPU without a word, and expands "
                   "neither ~ nor variables.\n"
                   "cudiag says which object needs the library and what kept the loader from it. "
                   "It then looks near the "
                   "program, beside the folders that were searched, and in the prefixes and "
                   "modules that the environment "
                   "names. It offers a copy only if its class, versions and symbols fit.\n"
                   "A library with another soname has another interface. Rebuild against it, or "
                   "install the one that is needed.",
    .explain = explain,
    .warn = warn,
};
