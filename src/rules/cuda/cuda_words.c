/* Shared wording, so that every finding about CUDA reads alike. */
#include "rules/cuda/cuda_words.h"

#include <string.h>

#include "base/text.h"
#include "rules/crash/fault.h"

enum { TEXT_LIMIT = 200, COMMAND_LIMIT = 200, KERNELS_SHOWN = 6 };

const char *cuda_text(const struct cuda_case *it, const char *text)
{
    return text ? text_shorten(it->arena, text, TEXT_LIMIT) : "?";
}

const char *cuda_program(const struct cuda_case *it)
{
    return it->process ? cuda_text(it, path_base(process_name(it->process))) : "the probe";
}

const char *cuda_driver_path(const struct cuda_case *it)
{
    if (it->cuda->libcuda)
        return it->cuda->libcuda;
    return it->search->chosen.file.path ? it->search->chosen.file.path : it->probe->libcuda;
}

const char *cuda_error_words(const struct cuda_case *it, int error)
{
    const char *name = cuda_error_name(error);
    return name ? arena_printf(it->arena, "%s (%d)", name, error)
                : arena_printf(it->arena, "error %d", error);
}

const char *cuda_gpu_words(const struct cuda_case *it)
{
    const struct probe_device *device = cuda_device(it->process, it->probe);
    const char *name = device && device->name ? cuda_text(it, device->name) : "this GPU";
    return it->setting.capability
               ? arena_printf(it->arena, "%s (sm_%d)", name, it->setting.capability)
               : name;
}

const char *cuda_command(const struct cuda_case *it)
{
    const char *command = it->process ? text_command(it->arena, &it->process->arguments) : "";
    return *command && strlen(command) <= COMMAND_LIMIT ? command : "PROGRAM [ARG...]";
}

const char *cuda_caller_words(const struct cuda_case *it, const struct cuda_call *call)
{
    vec_each (frame, &call->backtrace)
        if (frame->function && !frame->in_runtime)
            return cuda_text(it, frame_words(it->arena, frame));
    return call->caller ? cuda_text(it, path_base(call->caller)) : cuda_program(it);
}

static const char *stage_words(const struct cuda_case *it, const struct cuda_call *call)
{
    if (call->constructor_object)
        return arena_printf(it->arena, "in the constructor %s of %s%s",
                            cuda_text(it, call->constructor), path_base(call->constructor_object),
                            call->before_main ? ", before main" : "");
    if (call->pid)
        return arena_printf(it->arena, "in the child with pid %d", call->pid);
    return call->before_main ? "before main" : "after main had begun";
}

void cuda_tell_call(const struct cuda_case *it)
{
    const struct cuda_call *call = &it->call;
    if (!call->name)
        return;
    if (it->call_is_probes) {
        SAY(it, "In the probe, %s returned %s.", call->name, cuda_error_words(it, call->result));
        return;
    }
    SAY(it, "%s returned %s%s%s%s%s, %s.", call->name, cuda_error_words(it, call->result),
        call->kernel ? " for " : "", call->kernel ? cuda_text(it, call->kernel) : "",
        call->through ? ", within " : "", call->through ? call->through : "",
        stage_words(it, call));
    fault_tell_frames(it->arena, it->finding, &call->backtrace);
    if (!call->backtrace.count && call->caller)
        SAY(it, "The caller was %s.", cuda_text(it, call->caller));
}

static const char *origin_words(const struct cuda_case *it, const struct copy *file)
{
    if (file->source == SOURCE_PATH)
        return ", asked for by that path";
    return file->source ? arena_printf(it->arena, ", found through %s",
                                       cuda_text(it, copy_source_words(it->arena, file)))
                        : "";
}

void cuda_tell_driver(const struct cuda_case *it)
{
    const struct copy *file = &it->search->chosen.file;
    const char *path = cuda_driver_path(it), *real = file->real_path;
    if (!path)
        return;
    if (real && text_equal(path_folder(it->arena, real), path_folder(it->arena, path)))
        real = path_base(real);
    SAY(it, "The driver library is %s%s%s%s.", cuda_text(it, path), real ? ", a link to " : "",
        real ? cuda_text(it, real) : "", origin_words(it, file));
}

void cuda_tell_kernels(const struct cuda_case *it, const char *heading)
{
    const struct cuda_use *cuda = it->cuda;
    size_t count = cuda->kernels.count, half = KERNELS_SHOWN / 2;
    if (count)
        SAY(it, "%s", heading);
    for (size_t i = 0; i < count; i++) {
        const struct cuda_kernel *kernel = &cuda->kernels.at[i];
        const char *times = arena_printf(it->arena, ", %lld times", (long long)kernel->launches);
        if (i < half || i + half >= count)
            SAY(it, "  %s%s", kernel->name ? cuda_text(it, kernel->name) : "an unnamed kernel",
                kernel->launches > 1 ? times : "");
        else if (i == half)
            SAY(it, "  (%zu more: see -v)", count - KERNELS_SHOWN);
    }
    if (cuda->more_kernels)
        SAY(it, "  (and earlier ones, whose names were not kept)");
}

const char *cuda_code_words(const struct cuda_case *it)
{
    if (it->code && !it->code->object)
        return "the module that it loaded from memory";
    const char *path = it->code ? it->code->object : it->call.caller;
    return path && !text_starts(path_base(path), "libcudart") ? cuda_text(it, path_base(path))
                                                              : cuda_program(it);
}

static void tell_other_misfits(const struct cuda_case *it)
{
    struct strings others = {0};
    vec_each (code, &it->cuda->code)
        if (code->object && !text_equal(code->object, it->code->object) &&
            device_code_fit(code, &it->setting).best > FIT_UNKNOWN)
            vec_add(it->arena, &others, path_base(code->object));
    if (others.count)
        SAY(it, "These have no code that fits either: %s.",
            cuda_text(it, strings_join(it->arena, &others, ", ")));
}

void cuda_tell_code(const struct cuda_case *it)
{
    const struct device_code *code = it->code;
    if (!code) {
        SAY(it, "The device code itself could not be found in the program's files.");
        return;
    }
    struct code_fit fit = device_code_fit(code, &it->setting);
    struct gpu_targets targets =
        device_code_targets(it->arena, code, fit.misfits ? &it->setting : NULL);
    const char *holds = cuda_text(it, gpu_targets_words(it->arena, &targets));
    const char *where = code->object ? cuda_text(it, code->object) : "That module";
    if (code->object)
        it->finding->subject = code->object;
    if (fit.misfits && fit.misfits < fit.fatbins)
        SAY(it, "In %s, %d of %d source files with kernels were compiled only for %s.", where,
            fit.misfits, fit.fatbins, holds);
    else
        SAY(it, "%s holds %s%s%s.", where, it->call.kernel ? "that kernel for " : "code for ",
            holds, code->incomplete ? ", as far as it could be read" : "");
    tell_other_misfits(it);
}

static void tell_probe(const struct cuda_case *it)
{
    const struct probe *probe = it->probe;
    if (probe->status == PROBE_OK && it->cause != CAUSE_STUB)
        SAY(it, "The probe ran its own kernel with the same driver, so the node works.");
    else if (probe->status == PROBE_FAILED && it->cause >= CAUSE_NO_IMAGE)
        SAY(it, "The probe failed too, so the node may have a part in it.");
    else if (!probe->attempted && it->cause >= CAUSE_NO_IMAGE)
        SAY(it, "The node was not checked; cudiag --probe does that.");
}

void cuda_tell_actor(const struct cuda_case *it, enum actor actor)
{
    static const char *const actors[] = {
        [ACTOR_USER] = "the user; the cause is in the environment, or in where the program was run",
        [ACTOR_DEVELOPER] = "the developer; the cause is in the program's build or code",
        [ACTOR_ADMINISTRATOR] = "the administrator; the cause is in the node"};
    tell_probe(it);
    SAY(it, "Who must act: %s.", actors[actor]);
}
