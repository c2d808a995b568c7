/* Questions about a whole report. */
#include "model/finding.h"

#include "base/text.h"

const char *finding_fact(const struct finding *finding, const char *name)
{
    vec_each (fact, &finding->facts)
        if (text_equal(fact->name, name))
            return fact->value;
    return NULL;
}

const struct process *evidence_process(const struct evidence *evidence, int pid)
{
    vec_each_reversed (process, &evidence->processes)
        if (process->pid == pid)
            return process;
    return NULL;
}

const struct process *evidence_top(const struct evidence *evidence)
{
    return evidence_process(evidence, evidence->pid);
}

const struct process *report_verdict_process(const struct report *report)
{
    return report->verdict_process < 0 ? NULL
                                       : &report->evidence.processes.at[report->verdict_process];
}

bool report_has_error(const struct report *report)
{
    vec_each (finding, &report->findings)
        if (finding->severity == SEVERITY_ERROR || !enum_is_known(finding->severity))
            return true;
    return false;
}

bool report_is_victim(const struct report *report)
{
    const char *id = report->verdict.id;
    const struct process *top = evidence_top(&report->evidence);
    if (top && process_called_mpi_abort(top))
        return false;
    return report->evidence.rank.launcher && report->evidence.interrupted &&
           (text_equal(id, "killed") || text_equal(id, "program-failed"));
}
