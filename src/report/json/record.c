/* "cudiag-record 1", a small JSON object, the properties, the JSON report and "end", with tabs
 * between. Only the small object is read for every run, and the rest is left where it lies. */
#include "report/json/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "report/json/json.h"

#define RECORD_PREFIX "cudiag-record "
#define LAST_WORD "\tend"

/* A block stays in the CPU's cache while its lines are used. */
enum { LINE_LIMIT = (16 << 20) - 1, BLOCK_SIZE = 128 << 10, ALIGNMENT = 4096 };

struct lines {
    FILE *file;
    char *bytes, *next, *end; /* there is a NUL at the end */
};

bool record_is_at_start(const char *bytes, size_t size)
{
    return memmem(bytes, MIN(size, RECORD_SNIFFED), RECORD_PREFIX, strlen(RECORD_PREFIX));
}

const char *record_text(struct arena *arena, const struct run_record *record)
{
    /* It starts on a line of its own, whatever was cut short before it. */
    return arena_printf(arena, "\n" RECORD_PREFIX "%d\t%s\t%s\t%s" LAST_WORD "\n", REPORT_SCHEMA,
                        record_head_text(arena, record), record->properties, record->report);
}

/* False at the end of the file, or if the line is as long as it may be. On some CPUs the kernel
 * takes three times as long to copy to an address that is not aligned. */
static bool read_more(struct lines *lines)
{
    size_t held = lines->end - lines->next, wanted = MIN(MAX(held, BLOCK_SIZE), LINE_LIMIT - held);
    if (feof(lines->file) || ferror(lines->file) || !wanted)
        return false;
    char *block = lines->bytes + roundup(held, ALIGNMENT);
    lines->next = memmove(block - held, lines->next, held);
    lines->end = block + fread(block, 1, wanted, lines->file);
    *lines->end = 0;
    return true;
}

/* NULL after the last. `end` is where its text ends: at its newline, or at a NUL before that.
 * getline would copy each line once more, and has no limit. */
static char *next_line(struct lines *lines, char **end)
{
    char *newline;
    do {
        *end = strchrnul(lines->next, '\n');
        newline = **end ? *end : memchr(*end, '\n', lines->end - *end);
    } while (!newline && read_more(lines));
    char *line = lines->next;
    lines->next = newline ? newline + 1 : lines->end;
    return line < lines->next ? line : NULL;
}

static enum record_state parse(struct record_heads *heads, char *line, char *end,
                               struct run_record *record)
{
    if (!text_starts(line, RECORD_PREFIX))
        return RECORD_DAMAGED;
    if (strtol(line + strlen(RECORD_PREFIX), NULL, 10) > REPORT_SCHEMA)
        return RECORD_TOO_NEW;
    end -= strlen(LAST_WORD);
    if (!text_equal(end, LAST_WORD))
        return RECORD_DAMAGED;
    *end = 0;
    strsep(&line, "\t");
    char *head = line, *head_end = head ? strchr(head, '\t') : NULL;
    char *last_tab = head_end ? memrchr(head_end, '\t', end - head_end) : NULL;
    if (last_tab == head_end)
        return RECORD_DAMAGED;
    *head_end = *last_tab = 0;
    enum record_state state = record_head_read(heads, head, head_end - head, record);
    record->properties = head_end + 1;
    record->report = last_tab + 1;
    return state;
}

void record_read_all(struct record_reader *reader, FILE *file,
                     void (*take)(void *context, const struct run_record *record), void *context,
                     int counts[RECORD_STATES])
{
    if (!reader->bytes)
        reader->bytes = must_have(aligned_alloc(ALIGNMENT, LINE_LIMIT + 1 + ALIGNMENT));
    *reader->bytes = 0;
    setvbuf(file, NULL, _IONBF, 0);
    struct lines lines = {file, reader->bytes, reader->bytes, reader->bytes};
    for (char *line, *end; (line = next_line(&lines, &end));) {
        struct run_record record;
        /* A node that went down can leave zeros in the place of its last write. */
        bool zeros = !*line;
        line = (char *)text_skip_bom(line);
        while (end > line && (end[-1] == '\r' || end[-1] == ' '))
            end--;
        *end = 0;
        if (!*line && !zeros)
            continue;
        enum record_state state = parse(&reader->heads, line, end, &record);
        counts[state]++;
        if (state == RECORD_WHOLE)
            take(context, &record);
    }
}

void record_reader_free(struct record_reader *reader)
{
    free(reader->bytes);
    record_heads_free(&reader->heads);
}
