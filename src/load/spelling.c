/* Compares symbols across C, C++ with either std::string, and Fortran. */
#include "load/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"

static bool is_mangled(const char *symbol)
{
    return text_starts(symbol, "_Z");
}

static bool skip(const char **text, const char *prefix)
{
    bool found = text_starts(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static const char *cxx_base(struct arena *arena, const char *symbol)
{
    const char *text = demangle(arena, symbol);
    char *base = arena_alloc(arena, strlen(text) + 1), *end = base;
    for (int depth = 0; *text && (depth || *text != '(');) {
        if (skip(&text, "[abi:cxx11]") || skip(&text, "__cxx11::") || skip(&text, "basic_"))
            continue;
        depth += *text == '<';
        if (!depth)
            *end++ = *text;
        depth -= depth && *text == '>';
        text++;
    }
    return base;
}

/* Trailing underscores and case vary. So do module procedures: __m_MOD_p, m_mp_p_, m_p_. */
static const char *fortran_base(struct arena *arena, const char *symbol)
{
    char *base = arena_alloc(arena, strlen(symbol) + 1), *end = base;
    if (strstr(symbol, "_MOD_"))
        skip(&symbol, "__");
    while (*symbol)
        *end++ = (char)(skip(&symbol, "_MOD_") || skip(&symbol, "_mp_")
                            ? '_'
                            : tolower((unsigned char)*symbol++));
    while (end > base && end[-1] == '_')
        *--end = 0;
    return base;
}

/* The longest run of letters and digits in `base` that the symbol has too. */
static const char *key_of(struct arena *arena, const char *base, const char *symbol)
{
    const char *key = "";
    struct strings words = text_split(arena, base, ":_ ~");
    vec_each (word, &words)
        if (strlen(*word) > strlen(key) && strcasestr(symbol, *word))
            key = *word;
    return key;
}

struct spelling spelling_of(struct arena *arena, const char *symbol)
{
    const char *base = is_mangled(symbol) ? cxx_base(arena, symbol) : fortran_base(arena, symbol);
    return (struct spelling){symbol, base, key_of(arena, base, symbol)};
}

static enum clue_kind cxx_difference(const char *wanted, const char *other)
{
    return !strstr(wanted, "cxx11") != !strstr(other, "cxx11") ? CLUE_STRING_ABI : CLUE_SIGNATURE;
}

bool spelling_differs(const struct spelling *wanted, const char *other, enum clue_kind *kind)
{
    /* A class's typeinfo is emitted with its vtable, unless RTTI is off. */
    if (text_starts(wanted->symbol, "_ZTI")) {
        *kind = CLUE_NO_RTTI;
        if (text_starts(other, "_ZTV") && text_equal(other + 4, wanted->symbol + 4))
            return true;
    }
    if (!*wanted->key || !strcasestr(other, wanted->key) || text_equal(other, wanted->symbol))
        return false;
    SCRATCH_ARENA(scratch);
    bool wants_cxx = is_mangled(wanted->symbol);
    if (is_mangled(other)) {
        *kind = wants_cxx ? cxx_difference(wanted->symbol, other) : CLUE_CXX_LINKAGE;
        return text_equal(cxx_base(&scratch, other), wants_cxx ? wanted->base : wanted->symbol);
    }
    *kind = wants_cxx ? CLUE_C_LINKAGE : CLUE_FORTRAN_NAME;
    if (wants_cxx)
        return text_equal(wanted->base, other) ||
               text_equal(fortran_base(&scratch, other), wanted->base);
    return text_equal(fortran_base(&scratch, other), wanted->base);
}
