// Globals that early_globals.cpp constructs, and early_user.cpp uses too soon.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

struct Logger {
    virtual ~Logger();
    virtual int level();
};

extern std::map<std::string, int> registry, limits;
extern std::vector<double> weights;
extern std::unordered_map<int, int> lookup;
extern std::unique_ptr<Logger> logger;
extern const char *home_folder;
extern int (*hook)();
extern bool ready;
extern int block_size;
extern int *never_set;
extern std::string folders[8];
extern char *pool_top;
extern std::FILE *journal;
