/* An MPI job that hangs, or only takes long, in the way that its argument names. Each rank makes
 * ready.RANK just before that. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))
#define NO_TAIL_CALL() __asm__("")

enum { COUNT = 200000 };

static double out[COUNT], in[COUNT];
static int rank, size;
static volatile long beats;
static const char *way;

static int is(const char *name, int on_rank)
{
    return strcmp(way, name) == 0 && (on_rank < 0 || on_rank == rank);
}

static void announce(void)
{
    char name[32];
    snprintf(name, sizeof name, "ready.%d", rank);
    FILE *file = fopen(name, "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
}

NOT_INLINED static void save_state(void)
{
    fclose(fopen("fifo", "w"));
    NO_TAIL_CALL();
}

NOT_INLINED static void converge(void)
{
    for (volatile long step = 0; step >= 0;)
        step++;
}

NOT_INLINED static void await_flag(void)
{
    static volatile int flag;
    while (!flag)
        ;
}

NOT_INLINED static void read_deck(void)
{
    if (getchar() == EOF)
        abort();
}

NOT_INLINED static void swap_edges(void)
{
    MPI_Send(out, COUNT, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Recv(in, COUNT, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    NO_TAIL_CALL();
}

NOT_INLINED static void await_orders(void)
{
    MPI_Recv(in, 1, MPI_DOUBLE, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    NO_TAIL_CALL();
}

NOT_INLINED static void sum_up(MPI_Comm ranks)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, ranks);
    NO_TAIL_CALL();
}

static void *beat(void *unused)
{
    for (beats = 0;; beats++)
        usleep(1000);
    return unused;
}

int main(int count, char **words)
{
    MPI_Comm twin;
    const char *number = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
    rank = number ? (int)strtol(number, NULL, 10) : 0;
    way = words[1];
    if (is("early", -1) || is("late", -1))
        announce();
    if (is("early", 1))
        return 0;
    if (is("late", 1))
        save_state();
    MPI_Init(&count, &words);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    if (is("heartbeat", -1))
        pthread_create(&(pthread_t){0}, NULL, beat, NULL);
    announce();
    if (is("child", 1))
        system("exec awk 'BEGIN { while (++step < 1e10); }'");
    if (is("crash", 1))
        abort();
    if (is("blocked", 2))
        save_state();
    if (is("computing", 1) || is("all-computing", -1))
        converge();
    if (is("spinning", 1))
        await_flag();
    if (is("input", 0))
        read_deck();
    if (is("send", -1) || is("heartbeat", -1))
        swap_edges();
    if (is("receive", 1))
        await_orders();
    if (is("finalize", 1))
        return MPI_Finalize();
    for (long step = 0; is("chatty", -1) && step < 1L << 40; step++)
        sum_up(MPI_COMM_WORLD);
    sum_up(is("communicator", 1) ? twin : MPI_COMM_WORLD);
    return MPI_Finalize();
}
