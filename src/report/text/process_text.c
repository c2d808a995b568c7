/* The sections that -v, --constructors and --audit add for each process. */
#include "report/text/process_text.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/text/words.h"

enum { SLOWEST_SHOWN = 3, DEPTH_LIMIT = 16 };

static void heading(struct page *page, const char *title, const struct process *process)
{
    page_end_line(page);
    page_put(page, STYLE_BOLD, "%s %s", title, process_name(process));
    if (process->pid)
        page_put(page, STYLE_PLAIN, " (pid %d)", process->pid);
    page_end_line(page);
}

static void text_backtrace(struct page *page, const struct frames *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->at[i];
        size_t first = i;
        while (first && frame->in_loader && i + 1 < frames->count && frames->at[i + 1].in_loader)
            i++;
        if (i > first) {
            page_line(page, "    #%-3zu (%zu frames in the loader)", first, i - first + 1);
            continue;
        }
        page_line(page, "    #%-3zu %s%s%s%s", i, frame_words(page->arena, frame),
                  frame->inlined ? ", inlined" : "", frame->build_id ? ", build id " : "",
                  frame->build_id ? frame->build_id : "");
        if (frame->repeats)
            page_line(page, "         (%s)", frame_repeat_words(page->arena, frame));
        if (frame->omitted_after > 0)
            page_line(page, "         (%d frames left out)", frame->omitted_after);
        else if (frame->omitted_after < 0)
            page_line(page, "         (the stack goes deeper)");
    }
}

static void object_line(struct page *page, const struct object *object)
{
    page_put(page, STYLE_PLAIN, "    %s", object->path);
    if (object->needed_by)
        page_put(page, STYLE_FAINT, ", for %s", path_base(object->needed_by));
    if (object->found_by)
        page_put(page, STYLE_FAINT, ", by %s", object->found_by);
    static const char *const changes[] = {"", " (deleted)", " (replaced)",
                                          " (newer than the core)"};
    page_line(page, "%s%s", object->unloaded ? " (unloaded)" : "",
              ENUM_ENTRY(changes, object->on_disk, " (in an unknown state on disk)"));
}

static void failed_call_line(struct page *page, const struct failed_call *call)
{
    page_put(page, STYLE_PLAIN, "    %s%s%s: %s", call->call, call->argument ? " " : "",
             call->argument ? call->argument : "", call->error);
    if (call->caller)
        page_put(page, STYLE_FAINT, ", by %s", path_base(call->caller));
    if (call->count > 1)
        page_put(page, STYLE_FAINT, ", %" PRId64 " times", call->count);
    page_end_line(page);
}

static void passage_heading(struct page *page, const struct passage *passage)
{
    static const char *const places[] = {"standard error", "standard output", "a file"};
    page_put(page, STYLE_PLAIN, "  last words, in %s",
             passage->path ? passage->path
                           : ENUM_ENTRY(places, passage->stream, "an unknown place"));
    if (passage->writer)
        page_put(page, STYLE_FAINT, ", by %s", path_base(passage->writer));
    page_line(page, ":");
}

/* The passages of a damaged report may not add up to its lines. */
static void text_last_words(struct page *page, const struct last_words *words)
{
    size_t passages = 0;
    int64_t left = 0;
    if (words->lines.count && !words->passages.count)
        page_line(page, "  last words:");
    vec_each (line, &words->lines) {
        if (left-- <= 0 && passages < words->passages.count) {
            const struct passage *passage = &words->passages.at[passages++];
            passage_heading(page, passage);
            left = (int64_t)passage->lines - 1;
        }
        page_line(page, "    %s", *line);
    }
}

static void mpi_software_line(struct page *page, const char *role,
                              const struct mpi_software *software)
{
    if (!software->path && !software->family)
        return;
    page_put(page, STYLE_PLAIN, "  %s: %s", role, mpi_software_words(page->arena, software));
    if (software->abi)
        page_put(page, STYLE_PLAIN, ", with the ABI of %s", mpi_abi_name(software->abi));
    vec_each (protocol, &software->protocols)
        page_put(page, STYLE_PLAIN, ", %s", *protocol);
    if (software->path)
        page_put(page, STYLE_FAINT, " (%s)", software->path);
    page_end_line(page);
}

static void text_mpi(struct page *page, const struct process *process)
{
    const struct mpi_use *mpi = &process->mpi;
    mpi_software_line(page, "MPI", &mpi->library);
    mpi_software_line(page, "second MPI", &mpi->other_library);
    mpi_software_line(page, "launcher", &mpi->launcher);
    if (mpi->world_size)
        page_line(page, "  MPI_Init took %s, and made it rank %d of %d",
                  text_duration(page->arena, process_mpi_init_ns(process)), mpi->world_rank,
                  mpi->world_size);
}

void text_process(struct page *page, const struct process *process)
{
    static const char *const call_names[] = {"dlopen", "dlerror", "exec"};
    heading(page, "process", process);
    page_line(page, "  command: %s", text_command(page->arena, &process->arguments));
    if (process->outcome.ending != ENDING_UNSEEN)
        page_line(page, "  it %s %s", words_for_outcome(page->arena, &process->outcome),
                  words_for_stage(process));
    vec_each (what, &process->unseen)
        page_line(page, "  not seen: %s", *what);
    text_mpi(page, process);
    vec_each (variable, &process->environment)
        page_line(page, "  variable: %s", *variable);
    if (process->objects.count)
        page_line(page, "  objects, in load order:");
    vec_each (object, &process->objects)
        object_line(page, object);
    vec_each (call, &process->calls)
        page_line(page, "  %s: %s", ENUM_ENTRY(call_names, call->kind, "unknown call"), call->text);
    if (process->failed_calls.count)
        page_line(page, "  failed calls, the latest last:");
    vec_each (call, &process->failed_calls)
        failed_call_line(page, call);
    text_last_words(page, &process->last_words);
    if (process->backtrace.count && !process->snapshot.threads.count) {
        page_line(page, "  backtrace:");
        text_backtrace(page, &process->backtrace);
    }
    vec_each (group, &process->snapshot.threads) {
        page_line(page, "  %s", thread_group_words(page->arena, group));
        text_backtrace(page, &group->backtrace);
    }
}

/* Its time, less that of the constructors that it ran through dlopen. */
static int64_t own_time(const struct process *process, const struct constructor *constructor)
{
    const struct constructor *end = process->constructors.at + process->constructors.count;
    int64_t time = constructor->duration_ns;
    for (const struct constructor *inner = constructor + 1;
         inner < end && inner->depth > constructor->depth; inner++)
        if (inner->depth == constructor->depth + 1 && inner->thread == constructor->thread)
            time -= inner->duration_ns;
    return time;
}

static void list_slowest(struct page *page, const struct process *process)
{
    const struct constructor *slowest[SLOWEST_SHOWN] = {0};
    int64_t total = 0;
    vec_each (constructor, &process->constructors) {
        const struct constructor *moving = constructor;
        total += own_time(process, constructor);
        for (size_t i = 0; i < SLOWEST_SHOWN && moving; i++)
            if (!slowest[i] || own_time(process, moving) > own_time(process, slowest[i])) {
                const struct constructor *displaced = slowest[i];
                slowest[i] = moving;
                moving = displaced;
            }
    }
    page_line(page, "  %zu constructor%s took %s", process->constructors.count,
              text_plural(process->constructors.count), text_duration(page->arena, total));
    for (size_t i = 0; i < SLOWEST_SHOWN && slowest[i]; i++) {
        page_put(page, i ? STYLE_PLAIN : STYLE_BOLD, i ? "     then: " : "  slowest: ");
        page_line(page, "%s (%s), %s", constructor_words(page->arena, slowest[i]),
                  path_base(slowest[i]->object),
                  text_duration(page->arena, own_time(process, slowest[i])));
    }
}

static void main_line(struct page *page, const struct process *process)
{
    page_line(page, "  %10s %10s  main",
              text_duration(page->arena, process->main_ns - process->start_ns), "");
}

void text_constructors(struct page *page, const struct process *process)
{
    bool main_shown = !process->main_ns;
    if (!process->constructors.count)
        return;
    heading(page, "constructors of", process);
    page_line(page, "  %10s %10s", "start", "took");
    vec_each (constructor, &process->constructors) {
        if (!main_shown && constructor->start_ns > process->main_ns)
            main_line(page, process);
        main_shown |= constructor->start_ns > process->main_ns;
        page_line(page, "  %10s %10s  %*s%s: %s%s",
                  text_duration(page->arena, constructor->start_ns - process->start_ns),
                  text_duration(page->arena, constructor->duration_ns),
                  2 * (int)((unsigned)constructor->depth % DEPTH_LIMIT), "",
                  path_base(constructor->object),
                  constructor->symbol ? constructor->symbol
                                      : constructor_words(page->arena, constructor),
                  constructor->finished ? "" : " (never returned)");
    }
    if (!main_shown)
        main_line(page, process);
    list_slowest(page, process);
}

static void audit_line(struct page *page, const struct audit_event *event)
{
    const char *by = path_base(event->by ? event->by : ""),
               *source = event->source ? event->source : "";
    if (event->kind == AUDIT_SEARCH && text_equal(source, "name"))
        page_line(page, "  %s asks for %s", by, event->name);
    else if (event->kind == AUDIT_SEARCH)
        page_line(page, "    tried %s (%s)", event->name, source);
    else if (event->kind == AUDIT_OPEN && event->name_space)
        page_line(page, "  opened %s in dlmopen namespace %d", event->name, event->name_space);
    else if (event->kind == AUDIT_BIND)
        page_line(page, "  bound %s in %s to %s", event->name, by, path_base(source));
    else if (!enum_is_known(event->kind))
        page_line(page, "  unknown event for %s", event->name);
    else
        page_line(page, "  %s %s", event->kind == AUDIT_OPEN ? "opened" : "closed", event->name);
}

void text_audit(struct page *page, const struct process *process)
{
    if (process->audit.count)
        heading(page, "rtld-audit record of", process);
    vec_each (event, &process->audit)
        if (page->verbose || event->kind == AUDIT_SEARCH || event->kind == AUDIT_OPEN)
            audit_line(page, event);
}
