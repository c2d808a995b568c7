/* The file is there, but what should run it is not. */
#include <string.h>

#include "base/text.h"
#include "model/known_object.h"
#include "rules/load/obstacle.h"
#include "rules/remedy.h"

static void describe_carriage_return(struct context *it, const struct clue *clue)
{
    const char *line = brief(it, clue->detail);
    set_summary(it, "the #! line of %s ends in a carriage return", brief(it, clue->subject));
    add_evidence(
        it,
        "The file has Windows (CRLF) line endings, so the line reads \"%.*s\\r\", and the \\r "
        "counts as part of its last word. A shell reads every other line that way too.",
        (int)strcspn(line, "\r"), line);
    add_fix(it, "sed -i 's/\\r$//' %s", quoted(it, clue->subject));
}

static void describe_byte_order_mark(struct context *it, const struct clue *clue)
{
    set_summary(it, "%s has a byte-order mark before its #! line", brief(it, clue->subject));
    add_evidence(it,
                 "The UTF-8 BOM hides the #! from the kernel, so %s is never started. A shell may "
                 "read the file instead.",
                 brief(it, it->obstacle->name));
    add_fix(it, "sed -i '1s/^\\xef\\xbb\\xbf//' %s", quoted(it, clue->subject));
}

static void describe_late_line(struct context *it, const struct clue *clue)
{
    set_summary(it, "%s has blanks or empty lines before its #! line", brief(it, clue->subject));
    add_evidence(it,
                 "The kernel looks for #! in the first two bytes, so %s is never started. A shell "
                 "may read the file instead.",
                 brief(it, it->obstacle->name));
    add_fix(it, "sed -i -z 's/^[[:space:]]*//' %s", quoted(it, clue->subject));
}

static void describe_long_line(struct context *it, const struct clue *clue)
{
    const char *script = brief(it, clue->subject);
    set_summary(it, "the #! line of %s is too long for the kernel", script);
    add_evidence(
        it, "It reads 255 characters, so %s is never started. A shell may read the file instead.",
        brief(it, it->obstacle->name));
    add_fix(it, "give the script to its interpreter by name, or begin it with #!/usr/bin/env NAME "
                "and put the interpreter's folder on PATH");
}

static void describe_blank(struct context *it, const struct clue *clue)
{
    set_summary(it, "the #! line of %s names an interpreter with a space in its path",
                brief(it, clue->subject));
    add_evidence(it,
                 "%s exists, but the kernel ends the path at the first blank and knows no quotes. "
                 "It looked for %s.",
                 brief(it, clue->detail), brief(it, it->obstacle->name));
    add_fix(it, "%s %s", quoted(it, clue->detail), quoted(it, clue->subject));
    add_fix(it, "or begin the script with #!/usr/bin/env %s, and put that folder on PATH",
            path_base(brief(it, clue->detail)));
}

static void describe_no_line(struct context *it, const struct clue *clue)
{
    set_summary(it, "%s is text without a #! line", brief(it, clue->subject));
    add_evidence(it, "A shell would run it as a script, but the kernel refuses it.");
    add_fix(it, "begin the file with a line such as #!/bin/sh");
}

static void describe_copy(struct context *it)
{
    vec_each (copy, &it->obstacle->copies)
        add_evidence(it, "There is %s (%s).", brief(it, copy->path), brief(it, copy->place));
}

static void describe_env(struct context *it, const struct clue *clue)
{
    const char *name = brief(it, it->obstacle->name);
    const struct clue *module = obstacle_clue(it->obstacle, CLUE_OFFERED_BY_MODULE);
    set_summary(it, "%s asks env for %s, which is not on PATH", brief(it, clue->subject), name);
    if (strpbrk(name, " \t")) {
        add_evidence(it,
                     "The kernel passes all the rest of the #! line as one word, so env took "
                     "\"%s\" for one name.",
                     name);
        add_fix(it, "have env split the line: #!/usr/bin/env -S %s", name);
        return;
    }
    add_evidence(it, "PATH was %s", brief(it, clue->detail));
    add_fact(it, "variable", "PATH");
    describe_copy(it);
    if (!remedy_advise(it, &it->obstacle->changes))
        add_fix(it,
                "load the module or environment that has %s, or name another interpreter on the #! "
                "line",
                name);
    if (module)
        add_offer(it, obstacle_unsafe(it->obstacle, module->detail), "or module load %s",
                  quoted(it, module->detail));
}

static void describe_loader(struct context *it, const struct clue *clue)
{
    const char *name = brief(it, it->obstacle->name);
    const struct clue *system = obstacle_clue(it->obstacle, CLUE_SYSTEM_LOADER);
    const struct copy *copy = obstacle_fitting_copy(it->obstacle);
    bool musl = known_object_is(name, KNOWN_MUSL);
    const char *other = copy ? copy->path : system && !musl ? system->subject : NULL;
    set_summary(it, "%s asks for the dynamic loader %s, which %s", brief(it, clue->subject), name,
                brief(it, copy_flaw_words(it->arena, &it->obstacle->file)));
    add_evidence(it, "The program is there: \"No such file or directory\" is about the path in its "
                     "PT_INTERP header.");
    describe_copy(it);
    if (musl)
        add_fix(it, "it was built for musl, as on Alpine: install musl, or get a build for glibc");
    else if (!other)
        add_fix(it, "install the C library for %s, or get a build for this machine",
                brief(it, clue->detail));
    if (other)
        add_offer(it, obstacle_unsafe(it->obstacle, other), "patchelf --set-interpreter %s %s",
                  quoted(it, other), quoted(it, clue->subject));
    if (other)
        add_fix(it, "or link it again on this system, without --dynamic-linker");
}

static void describe_script_line(struct context *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *name = brief(it, obstacle->name), *script = brief(it, obstacle_needer(obstacle));
    set_summary(it, "the #! line of %s names %s, which %s", script, name,
                brief(it, copy_flaw_words(it->arena, &obstacle->file)));
    add_evidence(it,
                 "The script is there: \"No such file or directory\" is about its interpreter.");
    describe_copy(it);
    bool dangling = obstacle->file.flaw == FLAW_DANGLING;
    if (dangling)
        add_fix(it, "restore or mount %s, or create the environment that holds the link again",
                brief(it, obstacle->file.detail));
    if (obstacle->copies.count)
        add_offer(it, obstacle_unsafe(obstacle, obstacle->copies.at->path),
                  "%schange the first line of %s to #!%s", dangling ? "or " : "", script,
                  brief(it, obstacle->copies.at->path));
    else if (!dangling)
        add_fix(it, "install %s, or correct the first line of %s", name, script);
}

/* Behind a byte-order mark, the kernel has not parted the interpreter from its argument. */
static const char *interpreter_of(struct context *it)
{
    const char *name = it->obstacle->name;
    return name && obstacle_clue(it->obstacle, CLUE_BYTE_ORDER_MARK)
               ? arena_strndup(it->arena, name, strcspn(name, " \t"))
               : name;
}

static bool check(struct context *it)
{
    if (!obstacle_match(it, OBSTACLE_INTERPRETER))
        return false;
    static const struct {
        enum clue_kind kind;
        const char *key;
        void (*describe)(struct context *it, const struct clue *);
    } causes[] = {
        {CLUE_BYTE_ORDER_MARK, "bom", describe_byte_order_mark},
        {CLUE_CARRIAGE_RETURN, "crlf", describe_carriage_return},
        {CLUE_LATE_SHEBANG, "late", describe_late_line},
        {CLUE_LONG_SHEBANG, "long", describe_long_line},
        {CLUE_BLANK_IN_SHEBANG, "blank", describe_blank},
        {CLUE_NO_SHEBANG, "none", describe_no_line},
        {CLUE_ENV_SEARCH, "env", describe_env},
        {CLUE_ELF_INTERPRETER, "loader", describe_loader},
    };
    it->finding.subject = obstacle_needer(it->obstacle);

    add_fact(it, "interpreter", interpreter_of(it));
    add_to_key(it, it->obstacle->name ? path_base(it->obstacle->name) : NULL);
    obstacle_describe_chain(it);
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const struct clue *clue = obstacle_clue(it->obstacle, causes[i].kind);
        if (clue) {
            add_to_key(it, causes[i].key);
            causes[i].describe(it, clue);
            return true;
        }
    }
    describe_script_line(it);
    return true;
}

const struct rule rule_missing_interpreter = {
    .id = "missing-interpreter",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_EXEC,
    .actor = ACTOR_USER,
    .facts = "interpreter library needed_by path variable",
    .summary = "the loader or #! interpreter that a file asks for is absent",
    .explanation =
        "A dynamic program names its loader in its PT_INTERP header, and a script names its "
        "interpreter after #!. If that file is absent, the error is \"No such file or directory\", "
        "although the program is plainly there.\n"
        "The usual causes are a binary from another site or C library, a module that is not "
        "loaded, and a script that was saved with CRLF line endings or a byte-order mark.",
};
