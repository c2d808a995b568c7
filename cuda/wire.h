/* Sends the records of model/probe_wire.h to cudiag. */
#pragma once

#include "driver.h"
#include "model/probe_wire.h"

enum { NO_DEVICE = -1 };

/* CLOCK_MONOTONIC, as in the records. */
int64_t now_ns(void);

void send_record(enum probe_record_kind kind, int device, const char *text,
                 struct probe_record *record);
void send_text(enum probe_record_kind kind, int device, const char *text);
void send_number(enum probe_record_kind kind, int device, int number);
/* The driver's latest call. */
void send_failure(const struct driver *driver, int device);

/* A step is announced before it is taken, so that cudiag knows where a crash or a hang happened. */
void begin_step(int device, const char *name);
