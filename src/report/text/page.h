/* Text for a person. Everything put on a page is made safe for a terminal first. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct page {
    struct arena *arena;
    FILE *out;
    bool color, unicode;
    bool verbose, constructors, tree, audit; /* the optional sections */
    bool rerun_was_ended; /* the run that verified the fix did not succeed, but outlived the failure
                           */
    bool (*can_explain)(const char *id);
};

void page_put(struct page *page, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Plain text, then the end of the line. */
void page_line(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void page_end_line(struct page *page);
/* A paragraph, indented and folded for 80 columns. */
void page_paragraph(struct page *page, int indent, const char *text);
