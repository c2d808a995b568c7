/* The kernel reads ahead only within a file, and a node's file is small. Asking costs a second
 * open, so it is done only while files are coming from storage and not from the page cache. */
#include "job/read_ahead.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/file.h"
#include "base/text.h"

enum { BATCH = 32, BYTES_OF_EACH = 1 << 20 };

static void ask_for(const char *folder, const struct dirent *entry)
{
    SCRATCH_ARENA(scratch);
    if (entry->d_type != DT_REG)
        return;
    AUTO_CLOSE int fd =
        open(path_from(&scratch, folder, entry->d_name), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0)
        posix_fadvise(fd, 0, BYTES_OF_EACH, POSIX_FADV_WILLNEED);
}

void read_ahead_of(struct read_ahead *ahead, int index)
{
    struct rusage usage;
    if (index % BATCH || getrusage(RUSAGE_SELF, &usage) || usage.ru_inblock == ahead->blocks_read)
        return;
    ahead->blocks_read = usage.ru_inblock;
    int end = MIN(index + 2 * BATCH, ahead->count);
    for (ahead->asked = MAX(ahead->asked, index); ahead->asked < end; ahead->asked++)
        ask_for(ahead->folder, ahead->entries[ahead->asked]);
}
