/* The file is there, but what should run it is not. */
#include <string.h>

#include "base/text.h"
#include "rules/load/obstacle.h"

static void tell_carriage_return(const struct telling *it, const struct clue *clue)
{
    const char *line = tell_text(it, clue->detail);
    HEADLINE(it, "the #! line of %s ends in a carriage return", tell_text(it, clue->subject));
    SAY(it,
        "The file has Windows (CRLF) line endings, so the line reads \"%.*s\\r\", and the \\r "
        "counts as part of its last word. A shell reads every other line that way too.",
        (int)strcspn(line, "\r"), line);
    ADVISE(it, "sed -i 's/\\r$//' %s", tell_quoted(it, clue->subject));
}

static void tell_byte_order_mark(const struct telling *it, const struct clue *clue)
{
    HEADLINE(it, "%s has a byte-order mark before its #! line", tell_text(it, clue->subject));
    SAY(it,
        "The UTF-8 BOM hides the #! from the kernel, so %s is never started. A shell may read the "
        "file instead.",
        tell_text(it, it->obstacle->name));
    ADVISE(it, "sed -i '1s/^\\xef\\xbb\\xbf//' %s", tell_quoted(it, clue->subject));
}

static void tell_late_line(const struct telling *it, const struct clue *clue)
{
    HEADLINE(it, "%s has blanks or empty lines before its #! line", tell_text(it, clue->subject));
    SAY(it,
        "The kernel looks for #! in the first two bytes, so %s is never started. A shell may read "
        "the file instead.",
        tell_text(it, it->obstacle->name));
    ADVISE(it, "sed -i -z 's/^[[:space:]]*//' %s", tell_quoted(it, clue->subject));
}

static void tell_long_line(const struct telling *it, const struct clue *clue)
{
    const char *script = tell_text(it, clue->subject);
    HEADLINE(it, "the #! line of %s is too long for the kernel", script);
    SAY(it, "It reads 255 characters, so %s is never started. A shell may read the file instead.",
        tell_text(it, it->obstacle->name));
    ADVISE(it, "give the script to its interpreter by name, or begin it with #!/usr/bin/env NAME "
               "and put the interpreter's folder on PATH");
}

static void tell_blank(const struct telling *it, const struct clue *clue)
{
    HEADLINE(it, "the #! line of %s names an interpreter with a space in its path",
             tell_text(it, clue->subject));
    SAY(it,
        "%s exists, but the kernel ends the path at the first blank and knows no quotes. It looked "
        "for %s.",
        tell_text(it, clue->detail), tell_text(it, it->obstacle->name));
    ADVISE(it, "%s %s", tell_quoted(it, clue->detail), tell_quoted(it, clue->subject));
    ADVISE(it, "or begin the script with #!/usr/bin/env %s, and put that folder on PATH",
           path_base(tell_text(it, clue->detail)));
}

static void tell_no_line(const struct telling *it, const struct clue *clue)
{
    HEADLINE(it, "%s is text without a #! line", tell_text(it, clue->subject));
    SAY(it, "A shell would run it as a script, but the kernel refuses it.");
    ADVISE(it, "begin the file with a line such as #!/bin/sh");
}

static void tell_copy(const struct telling *it)
{
    vec_each (copy, &it->obstacle->copies)
        SAY(it, "There is %s (%s).", tell_text(it, copy->path), tell_text(it, copy->place));
}

static void tell_env(const struct telling *it, const struct clue *clue)
{
    const char *name = tell_text(it, it->obstacle->name);
    const struct clue *module = obstacle_clue(it->obstacle, CLUE_OFFERED_BY_MODULE);
    HEADLINE(it, "%s asks env for %s, which is not on PATH", tell_text(it, clue->subject), name);
    if (strpbrk(name, " \t")) {
        SAY(it,
            "The kernel passes all the rest of the #! line as one word, so env took \"%s\" for one "
            "name.",
            name);
        ADVISE(it, "have env split the line: #!/usr/bin/env -S %s", name);
        return;
    }
    SAY(it, "PATH was %s", tell_text(it, clue->detail));
    tell_copy(it);
    if (!tell_changes(it))
        ADVISE(it,
               "load the module or environment that has %s, or name another interpreter on the #! "
               "line",
               name);
    if (module)
        ADVISE(it, "or module load %s", tell_quoted(it, module->detail));
}

static void tell_loader(const struct telling *it, const struct clue *clue)
{
    const char *name = tell_text(it, it->obstacle->name);
    const struct clue *system = obstacle_clue(it->obstacle, CLUE_SYSTEM_LOADER);
    const struct copy *copy = obstacle_fitting_copy(it->obstacle);
    bool musl = text_starts(path_base(name), "ld-musl");
    const char *other = copy ? copy->path : system && !musl ? system->subject : NULL;
    HEADLINE(it, "%s asks for the dynamic loader %s, which %s", tell_text(it, clue->subject), name,
             tell_text(it, copy_flaw_words(it->arena, &it->obstacle->file)));
    SAY(it, "The program is there: \"No such file or directory\" is about the path in its "
            "PT_INTERP header.");
    tell_copy(it);
    if (musl)
        ADVISE(it, "it was built for musl, as on Alpine: install musl, or get a build for glibc");
    else if (!other)
        ADVISE(it, "install the C library for %s, or get a build for this machine",
               tell_text(it, clue->detail));
    if (other)
        ADVISE(it, "patchelf --set-interpreter %s %s", tell_quoted(it, other),
               tell_quoted(it, clue->subject));
    if (other)
        ADVISE(it, "or link it again on this system, without --dynamic-linker");
}

static void tell_script_line(const struct telling *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *name = tell_text(it, obstacle->name),
               *script = tell_text(it, obstacle_needer(obstacle));
    HEADLINE(it, "the #! line of %s names %s, which %s", script, name,
             tell_text(it, copy_flaw_words(it->arena, &obstacle->file)));
    SAY(it, "The script is there: \"No such file or directory\" is about its interpreter.");
    tell_copy(it);
    bool dangling = obstacle->file.flaw == FLAW_DANGLING;
    if (dangling)
        ADVISE(it, "restore or mount %s, or create the environment that holds the link again",
               tell_text(it, obstacle->file.detail));
    if (obstacle->copies.count)
        ADVISE(it, "%schange the first line of %s to #!%s", dangling ? "or " : "", script,
               tell_text(it, obstacle->copies.at->path));
    else if (!dangling)
        ADVISE(it, "install %s, or correct the first line of %s", name, script);
}

static void tell(const struct telling *it)
{
    static const struct {
        enum clue_kind kind;
        void (*tell)(const struct telling *, const struct clue *);
    } causes[] = {
        {CLUE_BYTE_ORDER_MARK, tell_byte_order_mark},
        {CLUE_CARRIAGE_RETURN, tell_carriage_return},
        {CLUE_LATE_SHEBANG, tell_late_line},
        {CLUE_LONG_SHEBANG, tell_long_line},
        {CLUE_BLANK_IN_SHEBANG, tell_blank},
        {CLUE_NO_SHEBANG, tell_no_line},
        {CLUE_ENV_SEARCH, tell_env},
        {CLUE_ELF_INTERPRETER, tell_loader},
    };
    it->finding->subject = obstacle_needer(it->obstacle);
    tell_chain(it);
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const struct clue *clue = obstacle_clue(it->obstacle, causes[i].kind);
        if (clue) {
            causes[i].tell(it, clue);
            return;
        }
    }
    tell_script_line(it);
}

OBSTACLE_HOOKS(OBSTACLE_INTERPRETER, tell)

const struct rule rule_missing_interpreter = {
    .id = "missing-interpreter",
    .rank = RANK_EXEC,
    .summary = "the loader or #! interpreter that a file asks for is absent",
    .explanation = "A dynamic program names its loader in its PT_INTERP header, and a script names "
                   "its interpreter after #!. If "
                   "that file is absent, the error is \"No such file or directory\", although the "
                   "program is plainly there.\n"
                   "The usual causes are a binary from another site or C library, a module that is "
                   "not loaded, and a script "
                   "that was saved with CRLF line endings or a byte-order mark.",
    .explain = explain,
    .warn = warn,
};
