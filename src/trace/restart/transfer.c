/* A count can be short for other reasons, with a signal that merely follows. So a call is carried
 * on only if alone it goes on until it has all, or until an error or an end that it meets again. */
#include "trace/restart/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/text.h"
#include "trace/restart/descriptor.h"

enum { NO_WAIT_FLAG = 8 /* RWF_NOWAIT */, AIO_EVENT_BYTES = 32, RING_GETS_EVENTS = 1 };

/* The words of a struct msghdr, and of the struct mmsghdr around it. */
enum { NAME, NAME_SIZE, VECTOR, VECTOR_COUNT, CONTROL, CONTROL_SIZE, FLAGS, HEADER_WORDS };
enum { MESSAGE_BYTES = HEADER_WORDS, BATCH_ENTRY_WORDS };

struct transfer {
    const char *name;
    enum remainder (*take)(const struct transfer *transfer, struct kernel_call *call);
    bool (*advance)(struct kernel_call *call); /* past the bytes that are done, if any are left */
    int count, flags;                          /* which arguments these are; 0 if it has none */
};

/* The kernel's MAX_RW_COUNT, at which it ends any transfer. */
static uint64_t most_bytes(void)
{
    return INT_MAX & -arch_page_size();
}

static bool reduce_count(struct kernel_call *call, int index)
{
    uint64_t count = MIN(call->arguments[index], most_bytes());
    call->arguments[index] = count - call->result;
    return count > (uint64_t)call->result;
}

static bool advance_buffer(struct kernel_call *call)
{
    call->arguments[1] += call->result;
    return reduce_count(call, 2);
}

/* An element that is partly done is finished by itself, and the program's own array serves for the
 * others. A copy of them all might not fit on the stack. */
static bool advance_elements(struct kernel_call *call, uint64_t *vector, uint64_t *count)
{
    size_t word = kernel_call_word(call);
    uint64_t done = call->result, element[2];
    for (; *count; done -= element[1], *vector += 2 * word, --*count) {
        if (!kernel_call_load(call, *vector, word, element, 2))
            return false;
        if (done < element[1])
            break;
    }
    if (!*count || (uint64_t)call->result >= most_bytes())
        return false;
    if (!done)
        return true;
    element[0] += done;
    element[1] -= done;
    call->goes_on_at = call->goes_on_at ? call->goes_on_at : element[1];
    *count = 1;
    *vector = kernel_call_push(call, word, element, 2);
    return *vector;
}

static bool advance_vector(struct kernel_call *call)
{
    return advance_elements(call, &call->arguments[1], &call->arguments[2]);
}

/* The address and the ancillary data went with the first bytes. */
static bool advance_message(struct kernel_call *call)
{
    size_t word = kernel_call_word(call);
    uint64_t header[HEADER_WORDS] = {0};
    if (!kernel_call_load(call, call->arguments[1] + VECTOR * word, word, &header[VECTOR], 2) ||
        !advance_elements(call, &header[VECTOR], &header[VECTOR_COUNT]))
        return false;
    call->arguments[1] = kernel_call_push(call, word, header, HEADER_WORDS);
    return call->arguments[1];
}

static uint64_t flags_of(const struct transfer *transfer, const struct kernel_call *call)
{
    return transfer->flags ? call->arguments[transfer->flags] : 0;
}

static struct descriptor examine(const struct kernel_call *call, int index)
{
    return descriptor_examine(call->thread, (int)call->arguments[index]);
}

static enum remainder rest_if(bool is_left)
{
    return is_left ? REMAINDER_REST : REMAINDER_NONE;
}

/* Signals do not interrupt a write to a file. A socket can also stop short at its timeout. */
static enum remainder take_write(const struct transfer *transfer, struct kernel_call *call)
{
    struct descriptor to = examine(call, 0);
    call->goes_on_at = !to.socket;
    return rest_if(to.blocks && to.kind != DESCRIPTOR_FILE &&
                   !(flags_of(transfer, call) & NO_WAIT_FLAG) && transfer->advance(call));
}

static enum remainder take_read(const struct transfer *transfer, struct kernel_call *call)
{
    call->goes_on_at = 1;
    return rest_if(examine(call, 0).kind == DESCRIPTOR_GENERATOR && transfer->advance(call));
}

static enum remainder take_random(const struct transfer *transfer, struct kernel_call *call)
{
    call->goes_on_at = 1;
    call->arguments[0] += call->result;
    return rest_if(reduce_count(call, transfer->count));
}

/* Only a stream sends part of a message, and once it has, it raises no SIGPIPE. A second call with
 * MSG_ZEROCOPY would upset the numbering of the notices that free the program's buffers. */
static enum remainder take_send(const struct transfer *transfer, struct kernel_call *call)
{
    enum { ZEROCOPY = 0x4000000 };
    uint64_t flags = flags_of(transfer, call);
    call->arguments[transfer->flags] = (flags | MSG_NOSIGNAL) & ~(uint64_t)MSG_FASTOPEN;
    if (flags & MSG_DONTWAIT || !transfer->advance(call) || !examine(call, 0).blocks)
        return REMAINDER_NONE;
    return flags & (ZEROCOPY | MSG_OOB) ? REMAINDER_IMPOSSIBLE : REMAINDER_REST;
}

/* A Unix socket does not wait for more to peek at. */
static enum remainder take_receive(const struct transfer *transfer, struct kernel_call *call)
{
    uint64_t flags = flags_of(transfer, call);
    if (!(flags & MSG_WAITALL) || flags & (MSG_DONTWAIT | MSG_OOB | MSG_ERRQUEUE) ||
        !transfer->advance(call))
        return REMAINDER_NONE;
    struct descriptor from = examine(call, 0);
    if (from.blocks && from.kind == DESCRIPTOR_TCP)
        return flags & MSG_PEEK ? REMAINDER_WHOLE : REMAINDER_REST;
    return rest_if(from.blocks && from.kind == DESCRIPTOR_UNIX_STREAM && !(flags & MSG_PEEK));
}

static bool load_message_flags(const struct kernel_call *call, uint64_t *flags)
{
    return kernel_call_load(call, call->arguments[1] + FLAGS * kernel_call_word(call), sizeof(int),
                            flags, 1);
}

/* Ancillary data ends a message. The kernel has overwritten the size of the buffer for it, so
 * descriptors that came with the rest would have nowhere to go. */
static enum remainder take_message(const struct transfer *transfer, struct kernel_call *call)
{
    uint64_t header[HEADER_WORDS], flags;
    if (!(flags_of(transfer, call) & MSG_WAITALL) ||
        !kernel_call_load(call, call->arguments[1], kernel_call_word(call), header, HEADER_WORDS) ||
        !load_message_flags(call, &flags) || header[CONTROL_SIZE] || flags & MSG_CTRUNC)
        return REMAINDER_NONE;
    enum remainder remainder = take_receive(transfer, call);
    return remainder && header[CONTROL] && examine(call, 0).kind == DESCRIPTOR_UNIX_STREAM
               ? REMAINDER_IMPOSSIBLE
               : remainder;
}

static int output_of(const struct kernel_call *copy)
{
    return text_starts(copy->name, "sendfile") ? 0 : 2;
}

/* Into a pipe, these return as soon as it is full. The kernel has advanced their offsets. */
static enum remainder take_copy(const struct transfer *transfer, struct kernel_call *call)
{
    struct descriptor to = examine(call, output_of(call));
    if (text_equal(call->name, "splice"))
        call->arguments[5] |= SPLICE_F_NONBLOCK; /* it sends what the pipe holds, and no more */
    return rest_if(
        (to.socket ? to.blocks
                   : to.kind == DESCRIPTOR_FILE || text_equal(call->name, "copy_file_range")) &&
        reduce_count(call, transfer->count));
}

static enum remainder advance_batch(struct kernel_call *call)
{
    uint64_t count = MIN((uint32_t)call->arguments[2], IOV_MAX);
    call->arguments[1] += call->result * BATCH_ENTRY_WORDS * kernel_call_word(call);
    call->arguments[2] = count - call->result;
    return rest_if(count > (uint64_t)call->result && examine(call, 0).blocks);
}

/* On a stream, the last message that is counted may have gone only in part. */
static enum remainder take_send_batch(const struct transfer *transfer, struct kernel_call *call)
{
    size_t word = kernel_call_word(call);
    uint64_t bytes;
    struct kernel_call last = *call;
    last.arguments[1] += (call->result - 1) * BATCH_ENTRY_WORDS * word;
    if (flags_of(transfer, call) & MSG_DONTWAIT || !advance_batch(call) ||
        !kernel_call_load(call, last.arguments[1] + MESSAGE_BYTES * word, sizeof(int), &bytes, 1))
        return REMAINDER_NONE;
    last.result = (int64_t)bytes;
    return advance_message(&last) ? REMAINDER_IMPOSSIBLE : REMAINDER_REST;
}

/* The kernel has written back what is left of the timeout. */
static enum remainder take_receive_batch(const struct transfer *transfer, struct kernel_call *call)
{
    size_t size = text_equal(call->name, "recvmmsg") ? kernel_call_word(call) : sizeof(int64_t);
    uint64_t left[2];
    if (flags_of(transfer, call) & (MSG_DONTWAIT | MSG_WAITFORONE | MSG_ERRQUEUE) ||
        (call->arguments[4] &&
         !(kernel_call_load(call, call->arguments[4], size, left, 2) && (left[0] || left[1]))))
        return REMAINDER_NONE;
    return advance_batch(call);
}

static enum remainder take_events(const struct transfer *transfer, struct kernel_call *call)
{
    call->arguments[transfer->count] -= call->result;
    call->arguments[2] -= call->result;
    call->arguments[3] += call->result * AIO_EVENT_BYTES;
    return REMAINDER_REST;
}

/* It returns the number submitted, however its wait ended. A wait that is over ends at once. */
static enum remainder take_ring(const struct transfer *transfer, struct kernel_call *call)
{
    bool waited = call->result == (uint32_t)call->arguments[1] && (uint32_t)call->arguments[2] &&
                  flags_of(transfer, call) & RING_GETS_EVENTS;
    call->arguments[1] = 0;
    return rest_if(waited);
}

static const struct transfer transfers[] = {
    {"write", take_write, advance_buffer, 2, 0},
    {"writev", take_write, advance_vector, 0, 0},
    {"pwritev2", take_write, advance_vector, 0, 5},
    {"read", take_read, advance_buffer, 2, 0},
    {"pread64", take_read, advance_buffer, 2, 0},
    {"readv", take_read, advance_vector, 0, 0},
    {"preadv", take_read, advance_vector, 0, 0},
    {"preadv2", take_read, advance_vector, 0, 0},
    {"getrandom", take_random, NULL, 1, 0},
    {"sendto", take_send, advance_buffer, 2, 3},
    {"sendmsg", take_send, advance_message, 0, 2},
    {"recvfrom", take_receive, advance_buffer, 2, 3},
    {"recvmsg", take_message, advance_message, 0, 2},
    {"sendfile", take_copy, NULL, 3, 0},
    {"sendfile64", take_copy, NULL, 3, 0},
    {"splice", take_copy, NULL, 4, 0},
    {"copy_file_range", take_copy, NULL, 4, 0},
    {"sendmmsg", take_send_batch, NULL, 2, 3},
    {"recvmmsg", take_receive_batch, NULL, 2, 3},
    {"recvmmsg_time64", take_receive_batch, NULL, 2, 3},
    {"io_getevents", take_events, NULL, 1, 0},
    {"io_pgetevents", take_events, NULL, 1, 0},
    {"io_pgetevents_time64", take_events, NULL, 1, 0},
    {"io_uring_enter", take_ring, NULL, 0, 3},
};

static const struct transfer *find(const struct kernel_call *call)
{
    for (size_t i = 0; i < COUNT_OF(transfers); i++)
        if (text_equal(call->name, transfers[i].name))
            return &transfers[i];
    return NULL;
}

static const struct transfer *find_short(const struct kernel_call *call)
{
    const struct transfer *transfer = call->result >= 0 ? find(call) : NULL;
    if (!transfer || (call->result == 0 && transfer->take != take_ring))
        return NULL;
    return !transfer->count || (uint64_t)call->result < call->arguments[transfer->count] ? transfer
                                                                                         : NULL;
}

bool transfer_may_be_short(const struct kernel_call *call)
{
    return find_short(call);
}

enum remainder transfer_take_remainder(struct kernel_call *call)
{
    const struct transfer *transfer = find_short(call);
    return transfer ? transfer->take(transfer, call) : REMAINDER_NONE;
}

bool transfer_merge(const struct kernel_call *call, const struct kernel_call *rest)
{
    uint64_t flags, more;
    if (!text_equal(call->name, "recvmsg") || !load_message_flags(call, &flags) ||
        !load_message_flags(rest, &more))
        return true;
    flags |= more;
    kernel_call_store(call, call->arguments[1] + FLAGS * kernel_call_word(call), sizeof(int),
                      &flags, 1);
    return !(more & MSG_CTRUNC);
}

uint64_t *transfer_descriptor(struct kernel_call *call)
{
    const struct transfer *transfer = find(call);
    if (!transfer || transfer->take == take_random || transfer->take == take_events)
        return NULL;
    return &call->arguments[transfer->take == take_copy ? output_of(call) : 0];
}

uint64_t transfer_socket(struct kernel_call *call)
{
    const uint64_t *number = transfer_descriptor(call);
    return number ? descriptor_examine(call->thread, (int)*number).socket : 0;
}

/* A Unix socket forgets its error either way. */
bool transfer_leaves_error(struct kernel_call *call, int error)
{
    const uint64_t *number = transfer_descriptor(call);
    return number && error != EAGAIN && error != EPIPE && error != EFAULT &&
           (text_starts(call->name, "recvmmsg") ||
            descriptor_examine(call->thread, (int)*number).kind == DESCRIPTOR_TCP);
}
