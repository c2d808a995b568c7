/* Styles and escaping. */
#include "report/text/page.h"

#include <string.h>

#include "base/text.h"

enum { COLUMNS = 79 };

__attribute__((format(printf, 3, 0))) static void put(struct page *page, enum style style,
                                                      const char *format, va_list arguments)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARNING] = "1;33",
                                        [STYLE_BAD] = "1;31"};
    SCRATCH_ARENA(scratch);
    const char *text = text_printable(&scratch, arena_vprintf(&scratch, format, arguments));
    if (page->color && style != STYLE_PLAIN)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, page->out);
}

void page_put(struct page *page, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(page, style, format, arguments);
    va_end(arguments);
}

void page_line(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(page, STYLE_PLAIN, format, arguments);
    va_end(arguments);
    page_end_line(page);
}

void page_end_line(struct page *page)
{
    fputc('\n', page->out);
}

void page_paragraph(struct page *page, int indent, const char *text)
{
    size_t width = COLUMNS - indent;
    while (*text) {
        size_t length = strlen(text);
        if (length > width) {
            const char *space = memrchr(text, ' ', width + 1);
            length = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        page_line(page, "%*s%.*s", indent, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}
