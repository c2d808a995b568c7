// A constructor that runs before those of early_globals.cpp.
#include <cassert>

#include "early.h"
#include "way.h"

extern std::vector<int> declared_below;
volatile long sink = 7;

OUT_OF_LINE static std::vector<double> &all_weights()
{
    return weights;
}

OUT_OF_LINE static char *take_from_pool()
{
    pool_top += 8;
    return pool_top - 8;
}

OUT_OF_LINE static void fail_for_other_reasons()
{
    if (way_is("offset"))
        sink = std::getenv("NOT_SET")[weights.size()];
    if (way_is("never-set"))
        sink = *never_set;
    if (!weights.empty())
        sink = 1;
    if (way_is("unrelated-abort"))
        std::abort();
    if (way_is("unrelated-exit"))
        std::exit(2);
    sink = block_size;
    if (way_is("bystander"))
        sink = *std::getenv("NOT_SET");
}

OUT_OF_LINE static int use_globals()
{
    if (way_is("map"))
        registry["solver"] = 1;
    if (way_is("vector"))
        sink = static_cast<long>(all_weights()[3]);
    if (way_is("hash"))
        lookup[static_cast<int>(sink)] = 1;
    if (way_is("virtual"))
        sink = logger->level();
    if (way_is("at"))
        sink = limits.at("cells");
    if (way_is("text"))
        sink = static_cast<long>(std::strlen(home_folder));
    if (way_is("call"))
        sink = hook();
    if (way_is("assert"))
        assert(ready);
    if (way_is("divide"))
        sink = sink / block_size;
    if (way_is("stepped-on"))
        *take_from_pool() = 1;
    if (way_is("element"))
        sink = folders[std::rand() % 8][0];
    if (way_is("in-libc"))
        std::fprintf(journal, "%ld\n", sink);
    if (way_is("exit") && !limits.count("cells"))
        std::exit(2);
    if (way_is("same-file"))
        sink = declared_below[1];
    fail_for_other_reasons();
    return 0;
}

int used = use_globals();
std::vector<int> declared_below = {1, 2};

int main()
{
    return used;
}
