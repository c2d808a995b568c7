// Stack overflows, and faults that only happen on or near a stack.
#include <pthread.h>

#include "way.h"

volatile int *volatile nowhere;
volatile int sink;

OUT_OF_LINE void touch(volatile char *bytes, size_t step)
{
    for (size_t at = 0; at < step * 4096; at += step)
        bytes[at] = 1;
}

OUT_OF_LINE void *fill(void *)
{
    volatile char work[16 << 20];
    touch(work, sizeof work / 4096);
    return nullptr;
}

OUT_OF_LINE void descend(int left)
{
    volatile char pad[200];
    if (left)
        descend(left - 1);
    pad[0] = static_cast<char>(*nowhere);
}

OUT_OF_LINE void wander(unsigned seed)
{
    volatile char pad[200];
    if (seed & 256)
        wander(seed * 1103515245 + 12345);
    else
        pad[1] = 1, wander(seed * 69069 + 1), pad[2] = 2;
    pad[0] = 0;
}

static void fill_on_small_thread()
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_create(&thread, &attributes, fill, nullptr);
    pthread_join(thread, nullptr);
}

int main()
{
    char small[8];
    if (way_is("frame"))
        fill(nullptr);
    if (way_is("recursion") || way_is("deep-null"))
        descend(way_is("recursion") ? -1 : 20000);
    if (way_is("irregular"))
        wander(1);
    if (way_is("thread"))
        fill_on_small_thread();
    touch(small, 4096);
}
