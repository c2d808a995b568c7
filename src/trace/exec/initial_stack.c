/* The block is: argc, the arguments, 0, the variables, 0, the auxiliary pairs, 0, 0,
 * the strings. */
#include "trace/exec/initial_stack.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

enum { STACK_ALIGNMENT = 16, FIRST_READ = 16 * 1024, BLOCK_LIMIT = 16 << 20 };

static uint64_t word_at(const struct initial_stack *block, size_t index)
{
    uint64_t word = 0;
    if (index < block->size / block->word_size)
        memcpy(&word, block->bytes + index * block->word_size, block->word_size);
    return word;
}

const char *initial_stack_string(const struct initial_stack *block, uint64_t address)
{
    return address - block->address < block->size ? block->bytes + (address - block->address)
                                                  : NULL;
}

/* Returns the index after the list's closing 0. */
static size_t read_list(struct arena *arena, const struct initial_stack *block, size_t index,
                        struct strings *list)
{
    for (; word_at(block, index); index++) {
        const char *text = initial_stack_string(block, word_at(block, index));
        vec_add(arena, list, arena_strdup(arena, text ? text : ""));
    }
    return index + 1;
}

bool initial_stack_read(struct arena *arena, struct arena *scratch, int memory,
                        const struct registers *registers, struct initial_stack *block)
{
    *block = (struct initial_stack){
        .memory = memory, .address = arch_sp(registers), .word_size = arch_of(registers)->bits / 8};
    /* The read comes up short where the stack ends. */
    for (size_t room = FIRST_READ; !block->bytes && room <= BLOCK_LIMIT; room *= 4) {
        char *bytes = arena_alloc(scratch, room + 1);
        ssize_t got = pread(memory, bytes, room, (off_t)block->address);
        if (got <= 0)
            return false;
        block->size = got;
        block->bytes = block->size < room || room == BLOCK_LIMIT ? bytes : NULL;
    }
    block->environment_at = read_list(arena, block, 1, &block->arguments);
    block->auxiliary_at = read_list(arena, block, block->environment_at, &block->environment);
    for (block->end_at = block->auxiliary_at + 2; word_at(block, block->end_at - 2);)
        block->end_at += 2;
    return block->end_at * block->word_size <= block->size;
}

uint64_t initial_stack_auxiliary(const struct initial_stack *block, uint64_t type)
{
    for (size_t index = block->auxiliary_at; index < block->end_at; index += 2)
        if (word_at(block, index) == type)
            return word_at(block, index + 1);
    return 0;
}

/* The vectors move down, and the new strings go into the gap. The old strings stay where they
 * are, so /proc/PID/environ does not show the addition. */
bool initial_stack_extend(const struct initial_stack *block, pid_t pid, struct registers *registers,
                          const struct strings *variables)
{
    SCRATCH_ARENA(scratch);
    size_t word = block->word_size, old_size = block->end_at * word, growth = 0;
    vec_each (variable, variables)
        growth += word + strlen(*variable) + 1;
    growth = (growth + STACK_ALIGNMENT - 1) & -(size_t)STACK_ALIGNMENT;
    uint64_t address = block->address - growth;

    char *bytes = arena_alloc(&scratch, old_size + growth);
    size_t head = (block->auxiliary_at - 1) * word;
    char *slot = mempcpy(bytes, block->bytes, head);
    char *text = mempcpy(slot + variables->count * word, block->bytes + head, old_size - head);
    vec_each (variable, variables) {
        slot = mempcpy(slot, &(uint64_t){address + (text - bytes)}, word);
        text = stpcpy(text, *variable) + 1;
    }

    /* The new ground first: if the stack cannot grow so far, nothing has changed. */
    if (pwrite(block->memory, bytes, growth, (off_t)address) != (ssize_t)growth ||
        pwrite(block->memory, bytes + growth, old_size, (off_t)block->address) != (ssize_t)old_size)
        return false;
    arch_set_sp(registers, address);
    return registers_set(pid, registers);
}

uint64_t initial_stack_variable(const struct initial_stack *block, size_t index)
{
    return word_at(block, block->environment_at + index);
}

/* Runtimes such as Go's find the auxiliary vector by walking past the environment. */
void initial_stack_shorten(const struct initial_stack *block, size_t kept)
{
    size_t end = block->environment_at + kept;
    for (size_t at = end; at < block->auxiliary_at; at++) {
        uint64_t word = (at - end) % 2 ? AT_IGNORE : 0;
        if (pwrite(block->memory, &word, block->word_size,
                   (off_t)(block->address + at * block->word_size)) < 0)
            return;
    }
}
