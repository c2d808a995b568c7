/* opener LIBRARY: a host program that knows nothing of CUDA, and opens the kernel as a plug-in. */
#include <dlfcn.h>

#include "say.h"

int main(int argc, char **argv)
{
    say("step", "main");
    if (argc != 2)
        return 2;
    void *library = dlopen(argv[1], RTLD_NOW);
    void *run = library ? dlsym(library, "grid_run") : NULL;
    if (run)
        return ((int (*)(void))run)();
    say("problem", "%s", dlerror());
    return 1;
}
