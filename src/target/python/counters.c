/* A frame holds only pointers, and the allocator hands the same ones out again. So the numbers and
 * iterators that they lead to are read too, and the dictionary of globals for its version. Knowing
 * them by their type spares the offsets of a frame's variables in each release. */
#include "target/python/counters.h"

#include "base/hash.h"
#include "base/text.h"
#include "target/python/merge.h"
#include "target/unwind.h"

enum { CALLS_READ = 16, WORDS_OF_FRAME = 128, OBJECT_HEADER = 16, VALUE_WORDS = 2 };

static bool is_counter(struct memory *memory, uint64_t object)
{
    char name[32] = "";
    if (memory_kind_at(memory, object) != MEMORY_DATA)
        return false;
    uint64_t type = memory_word(memory, object + PYTHON_OBJECT_TYPE);
    memory_read(memory, memory_word(memory, type + PYTHON_TYPE_NAME), name, sizeof name - 1);
    return text_equal(name, "int") || text_equal(name, "float") || text_equal(name, "dict") ||
           text_equal(name, "enumerate") || text_equal(name, "itertools.count") ||
           text_ends(name, "_iterator");
}

uint64_t python_digest_counters(struct target *target, const struct registers *registers)
{
    struct memory *memory = target->memory;
    const struct python_stack *stack = python_thread(target, registers);
    uint64_t digest = 0;
    for (size_t call = 0; stack && call < stack->calls.count && call < CALLS_READ; call++)
        for (size_t i = 0; i < WORDS_OF_FRAME; i++) {
            uint64_t object =
                memory_word(memory, stack->calls.at[call].address + i * sizeof object);
            for (size_t word = 0; word < VALUE_WORDS && is_counter(memory, object); word++)
                digest = hash_number(
                    digest, memory_word(memory, object + OBJECT_HEADER + word * sizeof object));
        }
    return digest;
}
