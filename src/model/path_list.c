/* The loader has separators of its own, beside the colon. */
#include "model/path_list.h"

#include <string.h>

#include "base/text.h"

static const char *separators_of(const char *variable)
{
    return text_equal(variable, "LD_PRELOAD")        ? " :"
           : text_equal(variable, "LD_LIBRARY_PATH") ? ":;"
                                                     : ":";
}

struct strings path_list_entries(struct arena *arena, const char *variable, const char *list)
{
    return text_split(arena, list && *list ? list : NULL, separators_of(variable));
}

/* Not every name that ends in PATH: an OUTPUT_PATH is a place to write to. */
bool path_list_is_search_path(const char *variable)
{
    static const char *names[] = {
        "PATH",       "LD_PRELOAD",      "LD_AUDIT",          "LD_LIBRARY_PATH", "LIBRARY_PATH",
        "PYTHONPATH", "PERL5LIB",        "CLASSPATH",         "NODE_PATH",       "RUBYLIB",
        "R_LIBS",     "JULIA_LOAD_PATH", "MATLABPATH",        "MODULEPATH",      "MANPATH",
        "CPATH",      "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "XDG_DATA_DIRS"};
    return strings_contain(&(struct strings){names, COUNT_OF(names), 0}, variable);
}

bool path_list_is(const char *variable, const char *value)
{
    if (path_list_is_search_path(variable))
        return true;
    if (!value || strstr(value, "://") || strchr(value, '\n'))
        return false;
    const char *colon = strchr(value, ':');
    return colon && (*value == '/' || ((text_ends(variable, "PATH") || colon == value) &&
                                       strstr(value, ":/") != NULL));
}

static const char *without_entries(struct arena *arena, const struct path_list_edit *edit)
{
    struct strings patterns = {0};
    vec_each (entry, &edit->removed)
        vec_add(arena, &patterns, text_quote(arena, *entry));
    return arena_printf(
        arena, "\"$(printf '%%s\\n' \"$%s\" | tr %s '\\n' | grep -vxF -e %s | paste -sd :)\"",
        edit->variable, text_quote(arena, separators_of(edit->variable)),
        strings_join(arena, &patterns, " -e "));
}

static const char *joined(struct arena *arena, const struct strings *entries)
{
    return entries->count ? text_quote(arena, strings_join(arena, entries, ":")) : "";
}

const char *path_list_edit_word(struct arena *arena, const struct path_list_edit *edit)
{
    const char *name = edit->variable, *front = joined(arena, &edit->front),
               *back = joined(arena, &edit->back);
    if (edit->removed.count)
        return arena_printf(arena, "%s%s%s%s%s", front, *front ? ":" : "",
                            without_entries(arena, edit), *back ? ":" : "", back);
    if (*front)
        return arena_printf(arena, "%s\"${%s:+:$%s}\"%s%s", front, name, name, *back ? ":" : "",
                            back);
    return arena_printf(arena, "\"${%s:+$%s:}\"%s", name, name, back);
}
