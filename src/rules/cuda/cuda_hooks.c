/* When a trouble with CUDA is a verdict, when a warning, and when not worth a word. */
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "rules/cuda/cuda_words.h"

enum { FINDING_CHARACTERS = 3800, LONGEST_LINE = 320, SHORTEST_LINE = 60, LINE_STEP = 20 };

static size_t length_of(const struct finding *finding)
{
    size_t length = strlen(finding->summary);
    vec_each (line, &finding->evidence)
        length += strlen(*line) + 1;
    vec_each (line, &finding->fix)
        length += strlen(*line) + 1;
    return length;
}

/* Template kernels and deep environments have very long names. Commands stay whole. */
static void keep_short(struct arena *arena, struct finding *finding)
{
    for (size_t limit = LONGEST_LINE;
         limit >= SHORTEST_LINE && length_of(finding) > FINDING_CHARACTERS; limit -= LINE_STEP)
        vec_each (line, &finding->evidence)
            *line = text_shorten(arena, *line, limit);
}

static const char *caveat_of(const struct cuda_case *it, bool decisive)
{
    if (it->basis == BASIS_INFERRED)
        return "Its calls could not be watched: this is inferred from its files and the probe.";
    if (it->basis == BASIS_PREDICTED)
        return decisive ? NULL : "The program starts, and may do without this.";
    if (decisive && it->call.name && it->process && it->process->fault.signal == SIGSEGV)
        return "It then died of SIGSEGV, as it would on using the memory that it did not get.";
    if (decisive || it->basis == BASIS_PROBE)
        return NULL;
    return outcome_failed(&it->process->outcome)
               ? "Nothing shows that this is what ended the program."
               : "The program took no notice, and ended well: do not trust its results.";
}

static bool write_finding(struct cuda_case *it, struct finding *finding, cuda_teller *tell)
{
    const char *caveat = caveat_of(it, cuda_case_is_decisive(it));
    it->finding = finding;
    if (it->cause < CAUSE_NO_IMAGE)
        finding->subject = cuda_driver_path(it) ? cuda_driver_path(it) : "libcuda.so.1";
    tell(it);
    if (it->evidence->other_node.name)
        SAY(it, "The GPU and the driver are those in the saved report of %s.",
            cuda_text(it, it->evidence->other_node.name));
    if (caveat)
        SAY(it, "%s", caveat);
    keep_short(it->arena, finding);
    return true;
}

/* The probe ran with the program's driver and environment, so it mostly meets the same trouble. */
static bool is_told_of_a_process(const struct inquiry *inquiry)
{
    const struct evidence *evidence = inquiry->evidence;
    vec_each (process, &evidence->processes) {
        if (!outcome_failed(&process->outcome) && evidence->mode != MODE_NO_RUN)
            continue;
        struct cuda_case it = cuda_case_of(&(struct inquiry){inquiry->arena, evidence, process});
        if (it.cause && it.cause < CAUSE_NO_IMAGE)
            return true;
    }
    return false;
}

/* A skipped probe has found nothing broken. Why it was skipped matters only if it was asked for. */
static bool explain_probe(const struct inquiry *inquiry, struct cuda_case *it,
                          struct finding *finding)
{
    if (it->probe->status == PROBE_FAILED)
        return !is_told_of_a_process(inquiry);
    finding->severity = SEVERITY_WARNING;
    return inquiry->evidence->mode == MODE_PROBE;
}

bool cuda_explain(const struct inquiry *inquiry, struct finding *finding, enum cuda_cause cause,
                  cuda_teller *tell)
{
    const struct process *process = inquiry->process;
    if (process && !outcome_failed(&process->outcome) && inquiry->evidence->mode != MODE_NO_RUN)
        return false;
    struct cuda_case it = cuda_case_of(inquiry);
    return it.cause == cause &&
           (process ? cuda_case_is_decisive(&it) : explain_probe(inquiry, &it, finding)) &&
           write_finding(&it, finding, tell);
}

/* A program that ends well without a GPU has done as it meant to. One that lost a kernel
 * has not. */
static bool spoils_results(const struct cuda_case *it)
{
    bool lost_kernel = it->cause == CAUSE_NO_IMAGE || it->cause == CAUSE_NEW_PTX;
    return it->basis == BASIS_SEEN &&
           (it->cause == CAUSE_KERNEL_FAULT || it->cause == CAUSE_BEFORE_MAIN ||
            (lost_kernel && it->call.kernel && !cuda_is_vendor_library(it->call.caller)));
}

bool cuda_warn(const struct inquiry *inquiry, struct finding *finding, enum cuda_cause cause,
               cuda_teller *tell)
{
    if (!inquiry->process->cuda.used)
        return false;
    struct cuda_case it = cuda_case_of(inquiry);
    bool failed =
        outcome_failed(&inquiry->process->outcome) && outcome_failed(&inquiry->evidence->outcome);
    if (it.cause != cause || !(failed || it.basis == BASIS_PREDICTED || spoils_results(&it)))
        return false;
    /* Only a library had asked for the driver, as it loaded. */
    if (it.basis == BASIS_SEEN && it.doubtful && !it.call.time_ns && it.cause < CAUSE_NO_IMAGE)
        finding->severity = SEVERITY_NOTE;
    return write_finding(&it, finding, tell);
}
