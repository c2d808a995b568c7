/* The search for libraries and programs outside the loader's own path, within a budget. */
#pragma once

#include "load/inquest.h"

struct place {
    const char *folder;
    int depth;          /* of the subfolders to enter */
    const char *reason; /* "near the program" */
    const char *module; /* that would put it on the path */
};
struct places VEC(struct place);

struct sighting {
    const char *path, *name;
    struct place place;
};

struct survey {
    struct inquest *inquest;
    const char *wanted; /* a name to note besides those of shared libraries; may be NULL */
    struct places places;
    size_t next_place, entries;
    bool cut_short;
    const char *module_variable;
    struct map visited;
    struct VEC(struct sighting) sightings;
};

/* The likeliest places come first. */
struct survey survey_for_library(struct inquest *inquest, struct link *link, struct node *needer);
struct survey survey_for_program(struct inquest *inquest, const char *name, const char *script);
/* Reads folders only as far as it must. False past the last sighting. */
bool survey_at(struct survey *survey, size_t index, struct sighting *sighting);

/* What an entry with stray quotes, blanks or commas may have been meant to be. */
struct strings survey_pieces(struct arena *arena, const char *entry);
/* What an entry such as ~/lib or $HOME/lib was meant to be; NULL if it holds nothing to expand. */
const char *survey_meaning(struct inquest *inquest, const char *entry, const char *origin);
