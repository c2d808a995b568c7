/* An answer tells how far the scan went, and which of its files mattered. It holds no judgement:
 * each rank tries those files itself, checks who can write to them, and scans on if none will do.
 */
#include "load/fix/scan_claim.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"

enum { AT_NEXT_PLACE, AT_CUT_SHORT, AT_FILES };
enum { AT_PATH, AT_FOLDER, AT_REASON, AT_MODULE, AT_MODULEFILE, WORDS_PER_FILE };

static struct strings question_of(const struct scan *scan, const char *purpose)
{
    struct arena *arena = scan->replay->arena;
    struct strings question = {0};
    vec_add(arena, &question, purpose);
    vec_add(arena, &question, scan->module_variable);
    vec_add(arena, &question, scan->wanted);
    vec_add(arena, &question, scan->replay->process->path);
    vec_add(arena, &question, load_replay_getenv(scan->replay, "MODULEPATH"));
    vec_each (place, &scan->places) {
        vec_add(arena, &question, place->folder);
        vec_add(arena, &question, place->reason);
    }
    return question;
}

static struct found_file file_from(struct arena *arena, const char *const *words)
{
    struct module_folder *module = *words[AT_MODULE] ? arena_alloc(arena, sizeof *module) : NULL;
    if (module)
        *module = (struct module_folder){words[AT_FOLDER], words[AT_MODULE], words[AT_MODULEFILE]};
    return (struct found_file){words[AT_PATH], path_base(words[AT_PATH]),
                               .place = {words[AT_FOLDER], 0, words[AT_REASON], module}};
}

void scan_claim_take(struct scan *scan, const char *purpose)
{
    struct load_replay *replay = scan->replay;
    struct strings question = question_of(scan, purpose);
    int64_t before_ns = clock_now_ns();
    scan->claim = claim_take(replay->claims, &question);
    replay->deadline_ns += clock_now_ns() - before_ns;
    const struct strings *answer = &scan->claim.answer;
    if (answer->count < AT_FILES)
        return;
    scan->next_place = MIN(strtoul(answer->at[AT_NEXT_PLACE], NULL, 10), scan->places.count);
    scan->cut_short = *answer->at[AT_CUT_SHORT];
    for (size_t i = AT_FILES; i + WORDS_PER_FILE <= answer->count; i += WORDS_PER_FILE)
        vec_add(replay->arena, &scan->found, file_from(replay->arena, answer->at + i));
}

static void add_file(struct arena *arena, struct strings *answer, const struct found_file *file)
{
    const struct module_folder *module = file->place.module;
    vec_add(arena, answer, file->path);
    vec_add(arena, answer, file->place.folder);
    vec_add(arena, answer, file->place.reason);
    vec_add(arena, answer, module ? module->module : "");
    vec_add(arena, answer, module ? module->modulefile : "");
}

void scan_claim_settle(struct scan *scan)
{
    struct arena *arena = scan->replay->arena;
    struct strings answer = {0};
    if (scan->claim.is_answered)
        return;
    /* A search that ended early has not looked at all the files of its last place. */
    size_t next_place = scan->has_ended ? scan->places.count : MAX(scan->next_place, 1) - 1;
    vec_add(arena, &answer, arena_printf(arena, "%zu", next_place));
    vec_add(arena, &answer, scan->cut_short ? "cut short" : "");
    vec_each (file, &scan->found)
        if (file->matters)
            add_file(arena, &answer, file);
    claim_settle(&scan->claim, &answer);
}
