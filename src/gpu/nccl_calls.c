/* The interfaces are those of cudiag's own network namespace, which nearly always is the job's. */
#include "gpu/nccl_calls.h"

#include <ifaddrs.h>
#include <net/if.h>

#include "base/text.h"
#include "target/stack_copy.h"

enum { INTERFACE_LIMIT = 64 };

/* As NCCL's findInterfaces decides it. */
static bool is_usable(const struct ifaddrs *entry)
{
    int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    return (family == AF_INET || family == AF_INET6) && entry->ifa_flags & IFF_RUNNING;
}

static void add_once(struct arena *arena, struct strings *names, const char *name)
{
    if (names->count < INTERFACE_LIMIT && !strings_contain(names, name))
        vec_add(arena, names, arena_strdup(arena, name));
}

static void list_interfaces(struct arena *arena, struct nccl_use *nccl)
{
    struct ifaddrs *all;
    if (getifaddrs(&all))
        return;
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next)
        if (is_usable(entry))
            add_once(arena, &nccl->interfaces, entry->ifa_name);
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next)
        if (!strings_contain(&nccl->interfaces, entry->ifa_name))
            add_once(arena, &nccl->idle_interfaces, entry->ifa_name);
    nccl->interfaces_listed = nccl->interfaces.count < INTERFACE_LIMIT;
    freeifaddrs(all);
}

void nccl_calls_complete(struct arena *arena, struct process *process, const char *auditor)
{
    static const char variable[] = "NCCL_SOCKET_IFNAME";
    struct nccl_use *nccl = &process->nccl;
    const char *value = strings_value(&nccl->variables, variable);
    if (!outcome_failed(&process->outcome) || (!nccl->failures.count && !nccl_awaited(nccl)))
        return;
    nccl->interface_set_within =
        value && !text_equal(value, strings_value(&process->private_environment, variable));
    list_interfaces(arena, nccl);
    vec_each (failure, &nccl->failures)
        if (failure->stack)
            failure->backtrace = stack_copy_unwind(arena, process, failure->stack, auditor);
}
