/* The program for scripts/demo. Nothing is wrong with it, but it never gets to run. */
#include <stdio.h>

int tables_found(void);

int main(void)
{
    puts(tables_found() ? "solved" : "no tables");
    return 0;
}
