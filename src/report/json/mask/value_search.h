/* Finds the values of private variables in a text, also where it was cut short within one. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* A value, or one line of it. */
struct private_value {
    const char *text;
    size_t length;
    const char *mask; /* "<$NAME>" */
    bool is_quoted;   /* it has been found in the evidence */
    struct private_value *next_by_start, *next_by_end;
};

/* Ready for use when zeroed, with an arena. */
struct value_search {
    struct arena *arena;
    struct VEC(struct private_value *) values;
    /* From a few bytes to a value. */
    struct map texts, starts, ends, pieces;
};

/* Takes NAME=value. Passes over a short value, and an absolute path. */
void value_search_add(struct value_search *search, const char *variable);
/* Sets `found[i]` for each byte that belongs to a value, and marks that value as quoted. */
void value_search_in_evidence(struct value_search *search, const char *text,
                              struct private_value **found);
/* Once all the evidence has been searched. */
void value_search_index_quoted(struct value_search *search);
/* After that: what this text shows is no secret in a finding. */
void value_search_add_public(struct value_search *search, const char *text);
/* A rule may have quoted a value for the shell, shortened it, or taken it apart as a path. So this
 * finds any eight bytes of a value, but only of one that the evidence holds. */
void value_search_in_finding(const struct value_search *search, const char *text,
                             struct private_value **found);
