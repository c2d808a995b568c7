/* A process at the other end of a pipe or socket, which signals the program while that blocks. */
#pragma once

enum { SIZE = 1 << 19, PIECE = SIZE / 8, TIMEOUT_MS = 40, PATIENCE_MS = 3000 };
enum channel { PIPE, FIFO, TERMINAL, STREAM, TCP, DATAGRAM, SEQPACKET };

extern unsigned char data[SIZE], received[SIZE];
extern int ours, theirs;

long now_ms(void);
void must(int succeeded);
void await_file(const char *name);
void open_channel(enum channel channel);
void start(enum channel channel, const char *steps);
void say(const char *name, long result);
void finish(const char *name, long result);
void finish_receiving(const char *name, long result);
