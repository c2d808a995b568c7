/* What makes two failures one: the same finding, for the same reason, whichever program met it. */
#include "base/text.h"
#include "merge/facts.h"
#include "merge/merge.h"

static const char *faulting_place(struct arena *arena, const struct process *process)
{
    vec_each (frame, &process->backtrace)
        if (frame->object && !frame->in_runtime)
            return frame->function ? frame->function : frame_words(arena, frame);
    return process->culprit.known ? constructor_words(arena, &process->culprit.constructor) : "";
}

/* The part of the evidence that tells this finding's reasons apart. */
static const char *reason_of(struct arena *arena, const struct finding *verdict,
                             const struct process *process)
{
    const struct obstacle *obstacle =
        process->loading.obstacles.count ? process->loading.obstacles.at : NULL;
    if (text_equal(verdict->id, "unsupported-instruction")) {
        vec_each (extension, &process->crash.extensions)
            if (!extension->usable)
                return extension->name;
        return "";
    }
    if (text_equal(verdict->id, "trap-instruction") || text_equal(verdict->id, "stack-overflow"))
        return "";
    if (text_equal(verdict->id, "uncaught-exception") && process->crash.exception.type)
        return process->crash.exception.type;
    if (text_equal(verdict->id, "program-failed") || text_equal(verdict->id, "killed"))
        return outcome_words(arena, &process->outcome);
    if (obstacle && obstacle->name && !process->fault.signal)
        return obstacle->name;
    return text_starts(verdict->id, "cuda-") ? "" : faulting_place(arena, process);
}

static const char *cause_of(struct arena *arena, const struct report *report,
                            const struct process *process)
{
    const struct finding *verdict = &report->verdict;
    if (!process)
        return verdict->id;
    bool own_file = text_equal(verdict->subject, process->path) ||
                    text_equal(verdict->subject, process->script) ||
                    text_equal(verdict->id, "program-failed") || !verdict->subject;
    return arena_printf(arena, "%s %s %s", verdict->id, own_file ? "" : path_base(verdict->subject),
                        reason_of(arena, verdict, process));
}

struct run_record merge_record_of(struct arena *arena, const struct report *report)
{
    const struct evidence *evidence = &report->evidence;
    const struct process *process = facts_subject(report);
    struct strings facts = facts_of(arena, report, process);
    bool healthy = text_equal(report->verdict.id, "ok"), victim = report_is_victim(report);
    return (struct run_record){
        .id = victim ? "killed" : report->verdict.id,
        .summary = report->verdict.summary,
        .cause = healthy  ? "ok"
                 : victim ? "victim"
                          : cause_of(arena, report, process),
        .host = evidence->host.name ? evidence->host.name : "unknown",
        .job = evidence->rank.job,
        .program = process ? path_base(process_name(process)) : "cudiag",
        .rank = evidence->rank.launcher ? evidence->rank.number : -1,
        .size = evidence->rank.size,
        .time_ns = (int64_t)((uint64_t)evidence->host.time_ns + (process ? process->end_ns : 0)),
        .healthy = healthy,
        .victim = victim,
        .facts = strings_join(arena, &facts, "\t"),
        .report = "",
    };
}
