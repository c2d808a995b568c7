/* A symbol that no object in its scope defines. */
#include <string.h>

#include "base/text.h"
#include "rules/load/obstacle.h"

enum { NAMES_SHOWN = 4, NEAR_SHOWN = 2 };

static const char *needer_of(const struct telling *it)
{
    return path_base(obstacle_needer(it->obstacle));
}

static const struct spelling {
    enum clue_kind kind;
    const char *difference, *fix;
} spellings[] = {
    {CLUE_STRING_ABI, "the two were compiled for different std::string ABIs", NULL},
    {CLUE_CXX_LINKAGE, "it was compiled as C++, which mangles names",
     "declare the function extern \"C\" where it is defined, or compile that file as C"},
    {CLUE_C_LINKAGE, "it has C linkage, and the caller saw a C++ declaration",
     "wrap the caller's declaration, or its #include, in extern \"C\" { }"},
    {CLUE_FORTRAN_NAME,
     "the names differ in underscores or case, as Fortran compilers' conventions do",
     "build both with one Fortran compiler and the same -fno-underscoring or -fsecond-underscore "
     "setting, or name "
     "the routine with bind(C)"},
    {CLUE_NO_RTTI, "it was compiled with -fno-rtti, and its user was not",
     "compile both with -fno-rtti, or neither"},
    {CLUE_SIGNATURE, "its parameters differ",
     "rebuild the caller against the headers of the library that is loaded"},
};

static void advise_string_abi(const struct telling *it, const struct clue *clue)
{
    int provider = strstr(clue->subject, "cxx11") != NULL;
    ADVISE(it,
           "rebuild %s with -D_GLIBCXX_USE_CXX11_ABI=%d, or %s with -D_GLIBCXX_USE_CXX11_ABI=%d",
           needer_of(it), provider, path_base(tell_text(it, clue->detail)), !provider);
}

/* Only the most telling kind of near miss is shown. */
static void tell_spelling(const struct telling *it, bool advise)
{
    for (const struct spelling *kind = spellings; kind < spellings + COUNT_OF(spellings); kind++) {
        const struct clue *first = obstacle_clue(it->obstacle, kind->kind);
        size_t shown = 0;
        vec_each (clue, &it->obstacle->clues)
            if (clue->kind == kind->kind && shown++ < NEAR_SHOWN)
                SAY(it, "%s defines %s instead: %s.", tell_text(it, clue->detail),
                    tell_symbol(it, clue->subject), kind->difference);
        if (first && advise && kind->fix)
            ADVISE(it, "%s", kind->fix);
        else if (first && advise)
            advise_string_abi(it, first);
        if (first)
            return;
    }
}

static void tell_whereabouts(const struct telling *it, const struct clue *clue)
{
    const char *path = tell_text(it, clue->subject), *name = path_base(path),
               *needer = needer_of(it);
    if (clue->kind == CLUE_HOST_UNEXPORTED) {
        SAY(it, "The program %s defines it, but does not export it to libraries.", path);
        ADVISE(it, "link %s again with -rdynamic, and give the symbol default visibility", name);
    } else if (clue->kind == CLUE_HOST_STRIPPED) {
        SAY(it,
            "The program %s exports no function. It is stripped, so whether it defines this one is "
            "unknown.",
            path);
        ADVISE(it, "if the symbol is the program's own, link %s again with -rdynamic", name);
    } else if (clue->kind == CLUE_HIDDEN) {
        SAY(it, "%s has it, but as a local or hidden symbol.", path);
        ADVISE(it,
               "export it from %s: give it default visibility, or list it in the version script",
               name);
    } else if (clue->kind == CLUE_OPENED_LOCAL) {
        SAY(it,
            "%s defines it and is loaded, but it was opened RTLD_LOCAL, which hides it from other "
            "libraries.",
            path);
        ADVISE(it, "open %s with RTLD_GLOBAL, or link %s against it", name, needer);
    } else if (clue->kind == CLUE_NOT_LINKED) {
        SAY(it, "%s defines it, but %s is not linked against that library.", path, needer);
        ADVISE(it, "link %s again, with %s after its objects", needer,
               tell_quoted(it, clue->subject));
    } else if (clue->kind == CLUE_OTHER_VERSION) {
        SAY(it, "%s defines it only in version %s.", tell_text(it, clue->detail), path);
    }
}

static void tell_dependencies(const struct telling *it)
{
    struct strings libraries = {0};
    vec_each (clue, &it->obstacle->clues)
        if (clue->kind == CLUE_DEPENDENCY)
            vec_add(it->arena, &libraries,
                    arena_printf(it->arena, "%s (from %s)", clue->subject,
                                 tell_text(it, clue->detail)));
    if (libraries.count)
        SAY(it, "It is not exported by what %s is linked against: %s.", needer_of(it),
            tell_list(it, &libraries, NAMES_SHOWN));
}

static void tell_headline(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *symbol = tell_symbol(it, obstacle->name);
    if (obstacle->version)
        symbol = arena_printf(it->arena, "%s@%s", symbol, tell_text(it, obstacle->version));
    if (obstacle->occasion == OCCASION_DLSYM)
        HEADLINE(it, "dlsym found no %s in %s", symbol,
                 path_base(tell_text(it, obstacle->file.path)));
    else
        HEADLINE(it, "%s needs %s, which nothing in its scope defines", needer_of(it), symbol);
    if (text_starts(obstacle->name, "_Z"))
        SAY(it, "Its mangled name is %s.", tell_text(it, obstacle->name));
    if (obstacle->occasion == OCCASION_FIRST_CALL)
        SAY(it, "The function is bound lazily, at its first call, so start-up does not notice.");
}

static void tell(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    tell_headline(it);
    it->finding->subject = obstacle_needer(obstacle);
    tell_chain(it);
    if (obstacle->occasion != OCCASION_DLSYM)
        tell_winner(it);
    tell_copies(it);
    bool cured = tell_cure(it);
    tell_spelling(it, !cured);
    vec_each (clue, &obstacle->clues)
        tell_whereabouts(it, clue);
    tell_dependencies(it);
    if (obstacle->others.count)
        SAY(it, "Undefined too: %s.", tell_list(it, &obstacle->others, NAMES_SHOWN));
    if (!it->finding->fix.count)
        ADVISE(it,
               "use the build of its libraries that %s was linked against, or link it again with "
               "-Wl,--no-undefined to see what is left out",
               needer_of(it));
}

OBSTACLE_HOOKS(OBSTACLE_SYMBOL, tell)

const struct rule rule_undefined_symbol = {
    .id = "undefined-symbol",
    .rank = RANK_LOAD,
    .summary = "no loaded object defines a symbol that another needs",
    .explanation =
        "The loader binds data when an object is loaded, and most functions at their first call, "
        "which may come "
        "hours later. Its message names the object that asked, which is seldom the one at fault.\n"
        "cudiag looks for the near miss: a newer copy that an old one shadows, the same function "
        "under the other "
        "std::string ABI, with C or C++ linkage, or with other Fortran underscores, a program that "
        "was linked "
        "without -rdynamic, and a library that was opened RTLD_LOCAL or never linked.\n"
        "Under --no-run, an undefined function that is bound lazily is only a warning, since it "
        "may never be called.",
    .explain = explain,
    .warn = warn,
};
