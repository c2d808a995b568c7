// Two unrelated libraries that share some names, and a program that links to both.
#include <cstdio>

#include "way.h"

#define API extern "C" OUT_OF_LINE
API int first_run();
API int second_run();

#if defined FIRST || defined SECOND
API int first_of(const int *numbers)
{
    return *numbers;
}

int quiet;
void *scratch;

__attribute__((constructor)) static void take_scratch()
{
    scratch = way_is("freed-twice") ? std::malloc(8) : nullptr;
}

__attribute__((destructor)) static void free_scratch()
{
    std::free(scratch);
}

// Names of each library's own, so that the two do not pass for copies.
#ifdef FIRST
int first_a, first_b, first_c, first_d, first_e;
#else
int second_a, second_b, second_c, second_d, second_e;
#endif
#endif

#ifdef FIRST
long options = 5;

struct Grid {
    int *cells;
    OUT_OF_LINE int size();
};

inline int Grid::size()
{
    return *cells;
}

API void report(int *status)
{
    *status = 0;
}

API int *find_table()
{
    return nullptr;
}

API long label()
{
    return 3;
}

API void prepare()
{
    first_a = 1;
}

API int first_run()
{
    return Grid{&first_b}.size();
}
#elif defined SECOND
static int table[4], *volatile buffer;
int *options = table;

struct Grid {
    long count;
    OUT_OF_LINE int size();
};

inline int Grid::size()
{
    return static_cast<int>(count) + second_b;
}

API void report(long code)
{
    second_a = static_cast<int>(code);
}

API int *find_table()
{
    return table;
}

API void prepare()
{
    buffer = table;
}

API const char *label()
{
    return "second";
}

static int *volatile found_earlier;

__attribute__((constructor)) static void find_early()
{
    found_earlier = find_table();
}

API int read_unless_quiet(const int *number)
{
    return quiet ? 0 : *number;
}

API int second_run()
{
    static volatile long count = 3;
    prepare();
    if (way_is("call"))
        report(2);
    if (way_is("result"))
        return find_table()[1];
    if (way_is("variable"))
        return *options;
    if (way_is("skipped"))
        return *buffer;
    if (way_is("class"))
        return Grid{count}.size();
    if (way_is("stored"))
        return found_earlier[1];
    if (way_is("printed"))
        return std::printf("%s %ld\n", label(), count);
    if (way_is("freed-twice"))
        return 0;
    if (way_is("null-argument"))
        return read_unless_quiet(nullptr);
    if (way_is("same-code"))
        return first_of(nullptr) + 1;
    return *std::getenv("NOT_SET");
}
#else
int main()
{
    return first_run() + second_run();
}
#endif
