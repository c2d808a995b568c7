/* One line for each check, except that those which were not done for one reason share a line. */
#include "report/text/probe_checks.h"

#include "base/text.h"
#include "model/gpu_rate.h"
#include "report/text/words.h"

static size_t count_with(const struct probe_device *device, enum check_status status)
{
    size_t count = 0;
    vec_each (check, &device->checks)
        count += check->status == status;
    return count;
}

void text_put_passed(struct page *page, const struct probe_device *device)
{
    size_t warnings = count_with(device, CHECK_WARNING), open = count_with(device, CHECK_NOT_DONE);
    page_put(page, STYLE_GOOD, "passed");
    if (warnings)
        page_put(page, STYLE_WARNING, ", with %zu warning%s", warnings, text_plural(warnings));
    if (open)
        page_put(page, STYLE_PLAIN, ", %zu not checked", open);
}

/* Empty if an earlier check stands for this one. */
static struct strings names_with(struct page *page, const struct probe_device *device,
                                 const struct gpu_check *check)
{
    struct strings names = {0};
    vec_each (other, &device->checks) {
        if (other != check && (check->status != CHECK_NOT_DONE || other->status != CHECK_NOT_DONE ||
                               !text_equal(other->summary, check->summary)))
            continue;
        if (other < check)
            break;
        vec_add(page->arena, &names, other->name);
    }
    return names;
}

static void check_line(struct page *page, const struct gpu_check *check,
                       const struct strings *names)
{
    static const char *const labels[] = {[CHECK_NOT_DONE] = "not checked",
                                         [CHECK_OK] = "ok",
                                         [CHECK_WARNING] = "warning",
                                         [CHECK_FAILED] = "FAILED"};
    static const enum style styles[] = {[CHECK_NOT_DONE] = STYLE_FAINT,
                                        [CHECK_OK] = STYLE_GOOD,
                                        [CHECK_WARNING] = STYLE_WARNING,
                                        [CHECK_FAILED] = STYLE_BAD};
    page_put(page, ENUM_ENTRY(styles, check->status, STYLE_WARNING), "    %-11s",
             ENUM_ENTRY(labels, check->status, "unknown"));
    page_line(page, "  %s: %s", strings_join(page->arena, names, ", "), check->summary);
}

void text_probe_checks(struct page *page, const struct probe_device *device, bool lists_all)
{
    vec_each (check, &device->checks) {
        struct strings names = names_with(page, device, check);
        if (names.count && (lists_all || check->status != CHECK_OK))
            check_line(page, check, &names);
    }
    vec_each (peer, &device->peers)
        if (page->verbose)
            page_line(page, "    to GPU %d (%s): %s", peer->ordinal, peer->route,
                      gpu_rate_words(page->arena, CHECK_PEER_BANDWIDTH, peer->bytes_per_second));
}
