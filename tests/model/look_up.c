/* look_up NAME: prints the facts that the table has of it. KINDS is given when it is compiled. */
#include <stdio.h>

#include "model/known_object.h"

#ifndef KINDS
#define KINDS UINT64_MAX
#endif

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    const char *name = argc > 1 ? argv[1] : NULL;
    const struct known_object *row = known_object(name);
    printf("%s|%s|%s|%s\n", or_dash(name ? library_stem(&arena, name) : NULL),
           or_dash(row->package), or_dash(row->static_flag), or_dash(row->cuda_family));
    arena_free(&arena);
    return known_object_is(name, KINDS) ? 0 : 1;
}
