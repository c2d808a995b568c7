/* A caller and a library that disagree on how arguments are passed. */
#include "base/text.h"
#include "rules/crash/integer_size.h"

enum { CALLERS_SHOWN = 4 };

static void describe_caller(struct context *it, const struct legacy_caller *caller,
                            struct strings *calls)
{
    add_evidence(it, "%s calls %s, and bears the mark of classic ICC: %s.", caller->object,
                 strings_join(it->arena, &caller->calls, ", "), caller->compiler);
    vec_each (call, &caller->calls)
        if (!strings_contain(calls, *call))
            vec_add(it->arena, calls, *call);
}

/* Code from classic ICC that passes cuDoubleComplex by value to cuBLAS, which GCC built. */
static bool describe_legacy_cublas(struct context *it)
{
    const struct build *build = &it->process->build;
    struct strings calls = {0};
    if (!build->legacy_callers.count)
        return false;
    it->finding.subject = build->legacy_callers.at[0].object;
    set_summary(it, "%s, built by classic ICC, passes cuDoubleComplex by value to legacy cuBLAS",
                path_base(it->finding.subject));
    add_fact(it, "call",
             build->legacy_callers.at[0].calls.count ? build->legacy_callers.at[0].calls.at[0]
                                                     : NULL);
    for (size_t i = 0; i < build->legacy_callers.count && i < CALLERS_SHOWN; i++)
        describe_caller(it, &build->legacy_callers.at[i], &calls);
    add_evidence(it, "Old versions of ICC pass 16-byte-aligned values otherwise than GCC-built "
                     "code expects. This is read from the file: no wrong call was seen.");
    add_fix(it, "include cublas_v2.h and call %s_v2, where the scalars go by reference",
            strings_join(it->arena, &calls, "_v2, "));
    add_fix(it, "or test the compiler: CC=icc cudiag --link-modes=abi");
    return true;
}

static bool check(struct context *it)
{
    return integer_size_describe(it) || (it->question == ASK_WARNING && describe_legacy_cublas(it));
}

const struct rule rule_abi_mismatch = {
    .id = "abi-mismatch",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_SYMBOL_CLASH,
    .actor = ACTOR_DEVELOPER,
    .facts = "call constructor found_by other_path variable",
    .summary = "a caller and a BLAS, LAPACK or legacy cuBLAS disagree on its arguments",
    .explanation =
        "A BLAS or LAPACK is built with 32-bit integers (LP64) or with 64-bit ones (ILP64), under "
        "the same names, so the wrong kind loads without a word. cudiag reads each side's width "
        "from its machine code. The verdict needs a tie: a wild access inside the library or in "
        "the "
        "function that calls it, or the library's own report of an illegal argument. Otherwise a "
        "mismatch in a run that failed is a warning.\n"
        "The legacy interface of cublas.h takes cuDoubleComplex scalars by value. That type is "
        "aligned to 16 bytes, and old versions of Intel's classic compiler did not pass such "
        "values as GCC does, so cuBLAS could get wrong scalars or pointers. Which versions are "
        "affected is not known, so this is a warning.\n"
        "The calls of cublas_v2.h take their scalars by reference, and are safe with any compiler.",
};
