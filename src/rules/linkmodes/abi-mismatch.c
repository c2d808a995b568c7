/* Code from classic ICC that passes cuDoubleComplex by value to cuBLAS, which GCC built. */
#include "base/text.h"
#include "model/rule.h"

enum { CALLERS_SHOWN = 4 };

static void tell_caller(struct arena *arena, const struct legacy_caller *caller,
                        struct finding *finding, struct strings *calls)
{
    finding_evidence(arena, finding, "%s calls %s, and bears the mark of classic ICC: %s.",
                     caller->object, strings_join(arena, &caller->calls, ", "), caller->compiler);
    vec_each (call, &caller->calls)
        if (!strings_contain(calls, *call))
            vec_add(arena, calls, *call);
}

static bool warn(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct build *build = &inquiry->process->build;
    struct strings calls = {0};
    if (!build->legacy_callers.count)
        return false;
    finding->subject = build->legacy_callers.at[0].object;
    finding_summary(arena, finding,
                    "%s, built by classic ICC, passes cuDoubleComplex by value to legacy cuBLAS",
                    path_base(finding->subject));
    for (size_t i = 0; i < build->legacy_callers.count && i < CALLERS_SHOWN; i++)
        tell_caller(arena, &build->legacy_callers.at[i], finding, &calls);
    finding_evidence(arena, finding,
                     "Old versions of ICC pass 16-byte-aligned values otherwise than GCC-built "
                     "code expects. This is read from the file: no wrong call was seen.");
    finding_fix(arena, finding,
                "include cublas_v2.h and call %s_v2, where the scalars go by reference",
                strings_join(arena, &calls, "_v2, "));
    finding_fix(arena, finding, "or test the compiler: CC=icc cudiag --link-modes=abi");
    return true;
}

const struct rule rule_abi_mismatch = {
    .id = "abi-mismatch",
    .rank = RANK_UNSPECIFIC,
    .summary = "classic ICC code passes 16-byte-aligned values to legacy cuBLAS",
    .explanation =
        "The legacy interface of cublas.h takes cuDoubleComplex scalars by value. That type is "
        "aligned to 16 bytes, and old versions of Intel's classic compiler did not pass such "
        "values as GCC does, so cuBLAS could get wrong scalars or pointers. Which versions are "
        "affected is not known, so this is a warning.\n"
        "The calls of cublas_v2.h take their scalars by reference, and are safe with any compiler.",
    .warn = warn,
};
