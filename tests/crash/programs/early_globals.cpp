// Linked last, so constructed last.
#include <unistd.h>

#include "early.h"

Logger::~Logger() = default;

int Logger::level()
{
    return 1;
}

std::map<std::string, int> registry, limits = {{"cells", 9}};
std::vector<double> weights(8, 1.0);
std::unordered_map<int, int> lookup;
std::unique_ptr<Logger> logger(new Logger);
const char *home_folder = getpid() ? "/home" : "/";
int (*hook)() = getpid() ? getpid : getppid;
bool ready = getpid() > 0;
int block_size = getpagesize();
char *pool_top = new char[64];
std::FILE *journal = std::fopen("/dev/null", "w");
std::string folders[8];
int *never_set;
bool saw_never_set = never_set;
