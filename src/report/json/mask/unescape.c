/* Nothing says which language a text is in, so all are tried. No escape is shorter than what it
 * stands for. */
#include "report/json/mask/unescape.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

enum { FIRST_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

struct escape {
    size_t length; /* 0 if there is none */
    uint32_t code;
    bool is_byte; /* and not a code point */
};

static bool read_digits(const char *text, size_t count, unsigned base, uint32_t *value)
{
    static const char digits[] = "0123456789abcdef";
    *value = 0;
    for (size_t i = 0; i < count; i++) {
        const char *digit = memchr(digits, tolower((unsigned char)text[i]), base);
        if (!digit)
            return false;
        *value = *value * base + (digit - digits);
    }
    return true;
}

static struct escape numeric_escape(const char *text)
{
    static const struct {
        const char *prefix;
        unsigned digits, base;
        bool is_byte;
    } forms[] = {{"\\x", 2, 16, true},
                 {"%", 2, 16, true},
                 {"\\", 3, 8, true},
                 {"\\u", 4, 16, false},
                 {"\\U", 8, 16, false}};
    uint32_t code;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t start = strlen(forms[i].prefix);
        if (text_starts(text, forms[i].prefix) &&
            read_digits(text + start, forms[i].digits, forms[i].base, &code))
            return (struct escape){start + forms[i].digits, code, forms[i].is_byte};
    }
    return (struct escape){0};
}

static struct escape with_low_surrogate(const char *text, struct escape high)
{
    struct escape low = numeric_escape(text + high.length);
    if (high.code - FIRST_SURROGATE >= SURROGATES || low.code - LOW_SURROGATE >= SURROGATES)
        return high;
    return (struct escape){
        high.length + low.length,
        0x10000 + (high.code - FIRST_SURROGATE) * SURROGATES + low.code - LOW_SURROGATE, false};
}

static struct escape named_escape(const char *text)
{
    static const struct {
        const char *name;
        char meaning;
    } names[] = {{"\\n", '\n'},   {"\\t", '\t'},   {"\\r", '\r'},   {"&amp;", '&'},
                 {"&lt;", '<'},   {"&gt;", '>'},   {"&quot;", '"'}, {"&apos;", '\''},
                 {"&#39;", '\''}, {"&#x27;", '\''}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts(text, names[i].name))
            return (struct escape){strlen(names[i].name), names[i].meaning, true};
    bool quotes_next = *text == '\\' && (ispunct((unsigned char)text[1]) || text[1] == ' ');
    return (struct escape){quotes_next ? 2 : 0, text[1], true};
}

static struct escape escape_at(const char *text)
{
    if (!strchr("\\%&", *text))
        return (struct escape){0};
    struct escape escape = numeric_escape(text);
    return escape.length ? with_low_surrogate(text, escape) : named_escape(text);
}

static size_t encode(struct escape escape, char *bytes)
{
    uint32_t code = escape.code;
    size_t count = escape.is_byte || code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = count - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(count > 1 ? 0xff00 >> count | code : code);
    bytes[0] = (char)(bytes[0] ? bytes[0] : ' ');
    return count;
}

static size_t origin_of(const struct unescaped *view, size_t at)
{
    return view->origins ? view->origins[at] : at;
}

bool unescape(struct arena *arena, struct unescaped *view)
{
    if (!strpbrk(view->text, "\\%&"))
        return false;
    char *text = arena_alloc(arena, view->length + 1);
    size_t *origins = arena_alloc(arena, (view->length + 1) * sizeof *origins), length = 0;
    for (size_t at = 0; at < view->length;) {
        struct escape escape = escape_at(view->text + at);
        if (!escape.length)
            escape = (struct escape){1, (unsigned char)view->text[at], true};
        for (size_t count = encode(escape, text + length); count; count--)
            origins[length++] = origin_of(view, at);
        at += escape.length;
    }
    origins[length] = origin_of(view, view->length);
    bool changed = length < view->length;
    *view = (struct unescaped){text, length, origins};
    return changed;
}

void unescaped_span(const struct unescaped *view, size_t *start, size_t *end)
{
    while (origin_of(view, *end) == origin_of(view, *end - 1))
        ++*end;
    *start = origin_of(view, *start);
    *end = origin_of(view, *end);
}
