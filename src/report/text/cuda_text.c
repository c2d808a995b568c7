/* What the report shows of a process's use of CUDA, and of the node. */
#include "report/text/cuda_text.h"

#include "base/text.h"
#include "model/cuda_error.h"
#include "model/cuda_setting.h"
#include "report/text/words.h"

static void line_of_call(struct page *page, const struct cuda_call *call)
{
    const char *error = cuda_error_name(call->result);
    page_put(page, STYLE_PLAIN, "    %s at %s", call->name,
             text_duration(page->arena, call->time_ns));
    if (call->duration_ns)
        page_put(page, STYLE_PLAIN, " took %s", text_duration(page->arena, call->duration_ns));
    else
        page_put(page, STYLE_PLAIN, " returned %s (%d), %lld time%s", error ? error : "an error",
                 call->result, (long long)call->count, text_plural(call->count));
    page_line(page, "%s%s%s%s", call->caller ? ", for " : "",
              call->caller ? path_base(call->caller) : "", call->before_main ? ", before main" : "",
              call->recovered ? "; it succeeded later" : "");
}

static void lines_of_calls(struct page *page, const struct cuda_use *cuda)
{
    page_line(page, "  CUDA calls: %lld launches, %lld synchronisations", (long long)cuda->launches,
              (long long)cuda->synchronisations);
    if (cuda->memory.peak)
        page_line(page, "    GPU memory: %s at most, %s at the end",
                  text_size(page->arena, cuda->memory.peak),
                  text_size(page->arena, cuda->memory.held));
    vec_each (call, &cuda->setups)
        line_of_call(page, call);
    vec_each (call, &cuda->failures)
        line_of_call(page, call);
    vec_each (wait, &cuda->waits)
        page_line(page, "    %s was in progress", wait->call);
    vec_each (kernel, &cuda->kernels)
        page_line(page, "    not seen to end: %lld x %s", (long long)kernel->launches,
                  cuda_kernel_words(page->arena, kernel->name, kernel));
}

static void lines_of_nccl(struct page *page, const struct nccl_use *nccl)
{
    static const char *const stages[] = {"joining", "ready", "failed", "aborted", "destroyed"};
    page_line(page, "  NCCL: %s%s%s", nccl->library, nccl->version ? ", release " : "",
              nccl->version ? nccl_version_words(page->arena, nccl->version) : "");
    vec_each (part, &nccl->communicators)
        page_line(page, "    %s at %s, for %s of %d: %s", part->call,
                  text_duration(page->arena, part->time_ns),
                  part->rank < 0 ? "all" : arena_printf(page->arena, "rank %d", part->rank),
                  part->size, ENUM_ENTRY(stages, part->stage, UNKNOWN_NAME));
    vec_each (warning, &nccl->warnings)
        page_line(page, "    warning at %s: %s", text_duration(page->arena, warning->first_ns),
                  warning->text);
    vec_each (failure, &nccl->failures) {
        const char *error = nccl_result_name(failure->result);
        page_line(page, "    %s at %s returned %s (%d)", failure->call,
                  text_duration(page->arena, failure->time_ns), error ? error : "an error",
                  failure->result);
        vec_each (frame, &failure->backtrace)
            page_line(page, "      %s", frame_words(page->arena, frame));
    }
}

static bool has_unknown_variant(const struct device_code *code)
{
    vec_each (group, &code->groups)
        vec_each (target, &group->targets)
            if (!enum_is_known(target->variant))
                return true;
    return false;
}

/* A misfit has a finding, and an unknown fit is listed as not seen. */
void text_cuda_fit(struct page *page, const struct process *process)
{
    struct gpu_setting setting = cuda_setting(process, &(struct probe){0});
    size_t count = process->cuda.code.count, compiled = 0;
    vec_each (code, &process->cuda.code) {
        enum fit fit = device_code_fit(code, &setting).best;
        if (fit > FIT_COMPILED || has_unknown_variant(code))
            return;
        compiled += fit == FIT_COMPILED;
    }
    if (count)
        page_line(page, "  device code: %zu of %zu files have machine code for sm_%d%s",
                  count - compiled, count, setting.capability,
                  compiled ? "; the driver can compile the PTX of the rest" : "");
}

void text_cuda_use(struct page *page, const struct process *process)
{
    const struct cuda_use *cuda = &process->cuda;
    const struct copy *driver = &cuda->search.chosen.file;
    if (driver->path && driver->source)
        page_line(page, "  CUDA driver: %s, from %s", driver->path,
                  words_for_origin(page->arena, driver));
    else if (cuda->libcuda)
        page_line(page, "  CUDA driver: %s", cuda->libcuda);
    if (cuda->watched)
        lines_of_calls(page, cuda);
    if (process->nccl.library)
        lines_of_nccl(page, &process->nccl);
    vec_each (code, &cuda->code)
        page_line(page, "  device code in %s: %s%s", code->object ? code->object : "memory",
                  words_for_targets(page->arena, code),
                  device_code_is_known(code) ? "" : " (a part cannot be read)");
}

void text_gpu_node(struct page *page, const struct gpu_node *node)
{
    static const char *const states[] = {"usable", "absent", "forbidden"};
    if (!node->examined)
        return;
    page_line(page, "GPUs: %d NVIDIA GPU%s on the PCI bus, kernel module %s%s", node->gpus,
              text_plural(node->gpus), node->module_version ? node->module_version : "not seen",
              node->uvm_loaded ? ", with nvidia-uvm" : "");
    vec_each (device, &node->devices)
        page_line(page, "  %s: %s", device->path, ENUM_ENTRY(states, device->state, UNKNOWN_NAME));
    vec_each (device, &node->mig_instances)
        page_line(page, "  MIG instance, through %s: %s", device->path,
                  ENUM_ENTRY(states, device->state, UNKNOWN_NAME));
    if (node->container)
        page_line(page, "  container: %s", node->container);
    if (node->scheduler)
        page_line(page, "  batch system: %s, %s a job", node->scheduler,
                  node->in_job ? "inside" : "outside");
}
