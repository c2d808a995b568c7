/* A breadth-first walk along direct calls and jumps. It cannot tell which of them were taken. */
#include "elf/cuda_callees.h"

#include <sys/param.h>

#include "arch/instruction.h"
#include "base/text.h"
#include "elf/symbols.h"

enum { DEPTH_LIMIT = 6, FUNCTION_LIMIT = 4096 };

struct visit {
    const struct extent *function;
    int depth;
};

struct walk {
    struct arena *arena;
    struct extents functions;
    bool *reached; /* for each function */
    struct VEC(struct visit) queue;
    const char *found;
};

static void reach(struct walk *walk, uint64_t address, int depth)
{
    const struct extent *function = function_at(&walk->functions, address);
    if (!function || walk->reached[function - walk->functions.at])
        return;
    walk->reached[function - walk->functions.at] = true;
    if (depth < DEPTH_LIMIT && walk->queue.count < FUNCTION_LIMIT)
        vec_add(walk->arena, &walk->queue, {function, depth});
}

static void reach_callees(struct walk *walk, const struct binary *binary, struct visit visit)
{
    struct code code = {.address = visit.function->start};
    struct instruction it;
    if (!(code.bytes = binary_bytes_at(binary, code.address, &code.size)))
        return;
    code.size = MIN(code.size, visit.function->end - code.address);
    while (code.size && instruction_decode(binary->arch, &code, &it)) {
        if ((it.action == ACTION_CALL || it.action == ACTION_JUMP) &&
            it.source.kind == OPERAND_CONSTANT)
            reach(walk, it.source.number, visit.depth + 1);
        code = (struct code){code.bytes + it.size, code.size - it.size, code.address + it.size};
    }
}

static bool is_reached_variable_call(const char *name, const GElf_Sym *symbol, void *context)
{
    static const char *const calls[] = {"cudaMemcpyToSymbol", "cudaMemcpyFromSymbol",
                                        "cudaGetSymbol", NULL};
    struct walk *walk = context;
    const struct extent *function =
        text_starts_any(name, calls) ? function_at(&walk->functions, symbol->st_value) : NULL;
    walk->found = function && walk->reached[function - walk->functions.at] ? name : NULL;
    return walk->found != NULL;
}

const char *cuda_callees_variable_call(struct arena *arena, const struct binary *binary,
                                       uint64_t address)
{
    SCRATCH_ARENA(scratch);
    struct walk walk = {.arena = &scratch, .functions = functions_of(&scratch, binary)};
    walk.reached = arena_alloc(&scratch, walk.functions.count);
    reach(&walk, address, 0);
    for (size_t i = 0; i < walk.queue.count; i++)
        reach_callees(&walk, binary, walk.queue.at[i]);
    symbols_each(binary, is_reached_variable_call, &walk);
    return arena_strdup(arena, walk.found);
}
