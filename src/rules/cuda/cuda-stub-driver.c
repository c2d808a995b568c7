/* The toolkit's link-time stub was loaded in place of the driver. */
#include "base/text.h"
#include "rules/cuda/cuda_words.h"

static void tell(const struct cuda_case *it)
{
    const char *path = cuda_driver_path(it);
    HEADLINE(it, "%s gets the toolkit's stub in place of the CUDA driver: %s", cuda_program(it),
             cuda_text(it, path));
    cuda_tell_call(it);
    cuda_tell_driver(it);
    SAY(it, "The stub is there to link against on machines without a driver. Its every function "
            "fails with CUDA_ERROR_STUB_LIBRARY.");
    bool avoidable = cuda_fix_driver_choice(it);
    if (!avoidable)
        ADVISE(it, "remove %s, or the link to it, and run ldconfig", cuda_text(it, path));
    if (!cuda_better_driver(it)) {
        SAY(it, "No real driver was found on this machine either.");
        if (!cuda_fix_surroundings(it))
            ADVISE(it, "then run it on a node that has a GPU and its driver");
    }
    cuda_tell_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
}

CUDA_HOOKS(CAUSE_STUB, tell)

const struct rule rule_cuda_stub_driver = {
    .id = "cuda-stub-driver",
    .rank = RANK_CUDA,
    .summary = "the toolkit's stub was loaded in place of the driver",
    .explanation =
        "The CUDA toolkit has a libcuda.so in a folder called stubs, so that programs can be "
        "linked where there is no driver. It does nothing. Once someone has linked or copied it "
        "to libcuda.so.1, and its folder is on LD_LIBRARY_PATH or in an RPATH, it hides the real "
        "driver on every node.\n"
        "Give the stubs folder to the linker with -L or -rpath-link only, never with -rpath or "
        "through LD_LIBRARY_PATH.",
    .explain = explain,
    .warn = warn,
    .explain_stack = explain,
};
