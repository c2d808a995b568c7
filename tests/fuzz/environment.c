/* An environment saved as text, as --bisect=GOOD reads it, and the changes that lead toward it. */
#include "diagnose/bisect/change_set.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *own[] = {"PATH=/b:/a::/b", "PYTHONPATH=/a", "NOTE=two\nlines", "A="};
    const struct strings environment = {own, COUNT_OF(own), 0};
    SCRATCH_ARENA(arena);
    struct good_settings good = {0};
    struct bisection bisection = {0};
    struct numbers chosen = {0};
    if (!good_load(&arena, fuzz_file(0, bytes, size), &environment, &good, NULL))
        return 0;
    const struct setting_changes changes = changes_list(&arena, &environment, &good);
    vec_each (change, &changes.all)
        if (!change->untested)
            vec_add(&arena, &chosen, (int)(change - changes.all.at));
    const struct remedy remedy = change_set_remedy(&arena, &changes, &chosen);
    vec_each (variable, &remedy.variables)
        fuzz_use_text(*variable);
    fuzz_use_text(change_set_words(&arena, &changes, &chosen));
    change_set_command(&arena, &changes, &chosen, &good, &bisection);
    fuzz_use_text(bisection.command);
    return 0;
}
