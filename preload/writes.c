/* The wrappers of write and its kin. They see every writer but libc itself: see stdio.c. */
#include <errno.h>
#include <sys/uio.h>

#include "auditor.h"

enum { PIECE_LIMIT = 1024 }; /* the kernel's */

static void note_bytes(const struct call *call, const char *bytes, size_t size, ssize_t result)
{
    int fd = (int)call->arguments[0];
    enum stream stream = duplicates_stream(fd);
    if (stream == STREAM_FILE)
        return output_add_to_file(fd, bytes, size);
    if (result < 0)
        output_doubt(bytes, size);
    stdio_take_unflushed();
    output_add_to_stream(stream, bytes, size, call->caller);
}

/* What a full disk or a closed pipe refuses has still been said. The rest will be tried again. */
static RARELY_CALLED size_t size_refused(const struct call *call, const char *name)
{
    int error = hooks_errno(), fd = (int)call->arguments[0];
    if (error == EAGAIN || error == EINTR)
        return 0;
    failed_calls_note_write(call, name, fd, error);
    bool is_lost = error == ENOSPC || error == EDQUOT || error == EFBIG || error == EPIPE ||
                   error == EBADF || error == EIO;
    return is_lost && duplicates_stream(fd) != STREAM_FILE ? SIZE_MAX : 0;
}

/* What went into a pipe or a socket is left alone: its reader may have freed the buffer by now. */
static size_t size_said(const struct call *call, const char *name, ssize_t result)
{
    int fd = (int)call->arguments[0];
    if (!result || !calls_are_watched)
        return 0;
    if (result < 0)
        return size_refused(call, name);
    bool has_offset = *name == 'p' && (int64_t)call->arguments[3] >= 0;
    bool is_kept = duplicates_stream(fd) != STREAM_FILE || has_offset || output_went_to_file(fd);
    return is_kept ? result : 0;
}

static uintptr_t write_bytes(struct call *call, const char *name)
{
    if (mpi_watched_socket && (unsigned)call->arguments[0] + 1 == mpi_watched_socket)
        mpi_before_request(call);
    ssize_t result = (ssize_t)call_on(call);
    size_t size = size_said(call, name, result);
    if (size)
        note_bytes(call, (const char *)call->arguments[1], MIN(size, call->arguments[2]), result);
    return result;
}

static uintptr_t write_pieces(struct call *call, const char *name)
{
    const struct iovec *piece = (const struct iovec *)call->arguments[1];
    size_t count = (unsigned)call->arguments[2];
    ssize_t result = (ssize_t)call_on(call);
    size_t left = size_said(call, name, result);
    if (result < 0 && left &&
        (count > PIECE_LIMIT ||
         readable_bytes((uintptr_t)piece, count * sizeof *piece) < count * sizeof *piece))
        return result;
    for (; left && count; piece++, count--) {
        size_t size = MIN(left, piece->iov_len);
        note_bytes(call, piece->iov_base, size, result);
        left -= size;
    }
    return result;
}

ON_EVERY_CALL uintptr_t around_write(struct call *call)
{
    return write_bytes(call, "write");
}

WRAP_WITH(pwrite, write_bytes(call, "pwrite"))
WRAP_WITH(writev, write_pieces(call, "writev"))
WRAP_WITH(pwritev, write_pieces(call, "pwritev"))
WRAP_WITH(pwritev2, write_pieces(call, "pwritev2"))
