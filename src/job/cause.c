/* What makes two failures one: the same finding, for the same reason, whichever program met it. */
#include "job/cause.h"

#include "base/text.h"
#include "job/properties.h"

/* Tests that share a static library share its functions, but each has a main of its own. */
static const char *place_of(struct arena *arena, const struct frame *frame)
{
    if (!frame->function || text_equal(frame->function, "main") ||
        text_equal(frame->function, "MAIN__"))
        return frame_words(arena, frame);
    return arena_printf(arena, "%s:%d", frame->function, frame->line);
}

static const char *faulting_place(struct arena *arena, const struct process *process)
{
    vec_each (frame, &process->backtrace)
        if (frame->object && !frame->in_runtime)
            return place_of(arena, frame);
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
    if (text_equal(verdict->id, "cuda-call-failed") && process->cuda.failures.count)
        return arena_printf(arena, "%d", vec_last(&process->cuda.failures)->result);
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

static struct run_record record_of(struct arena *arena, const struct report *report,
                                   const struct process *process)
{
    const struct evidence *evidence = &report->evidence;
    struct strings properties = properties_of(arena, report, process);
    const char *program = process ? process_name(process) : evidence->program;
    return (struct run_record){
        .host = evidence->host.name ? evidence->host.name : "unknown",
        .job = evidence->rank.job,
        .program = program ? path_base(program) : "cudiag",
        .rank = evidence->rank.launcher ? evidence->rank.number : -1,
        .size = evidence->rank.size,
        .time_ns = (int64_t)((uint64_t)evidence->host.time_ns + (process ? process->end_ns : 0)),
        .properties = strings_join(arena, &properties, "\t"),
        .report = "",
    };
}

static struct run_record named(struct run_record record, const char *id, const char *cause,
                               const char *summary)
{
    record.id = id;
    record.cause = cause;
    record.summary = summary;
    return record;
}

struct run_record cause_record_end(struct arena *arena, const struct report *report)
{
    const struct process *process = properties_subject(report);
    struct run_record record = record_of(arena, report, process);
    record.healthy = text_equal(report->verdict.id, "ok");
    record.victim = report_is_victim(report);
    if (record.healthy)
        return named(record, "ok", HEALTHY_CAUSE, "succeeded");
    if (record.victim)
        return named(record, "killed", VICTIM_CAUSE, "ended by the launcher");
    return named(record, report->verdict.id, cause_of(arena, report, process),
                 report->verdict.summary);
}

struct run_record cause_record_start(struct arena *arena, const struct report *report)
{
    struct run_record record = record_of(arena, report, report->evidence.processes.at);
    record.kind = RECORD_START;
    record.victim = true;
    return named(record, "killed", "silent", "killed outright, or still running");
}
