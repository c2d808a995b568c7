/* Each record is one write. The probe ends if nobody reads them any more. */
#include "wire.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void send_record(enum probe_record_kind kind, int device, const char *text,
                 struct probe_record *record)
{
    record->magic = PROBE_WIRE_MAGIC;
    record->kind = kind;
    record->device = device;
    record->time_ns = now_ns();
    snprintf(record->text, sizeof record->text, "%.*s", (int)sizeof record->text - 1, text);
    if (TEMP_FAILURE_RETRY(write(PROBE_WIRE_FD, record, sizeof *record)) < 0)
        _exit(EXIT_FAILURE);
}

void send_text(enum probe_record_kind kind, int device, const char *text)
{
    send_record(kind, device, text, &(struct probe_record){0});
}

void send_number(enum probe_record_kind kind, int device, int number)
{
    send_record(kind, device, "", &(struct probe_record){.number = number});
}

void send_failure(const struct driver *driver, int device)
{
    if (driver->result == 0) {
        send_text(PROBE_RECORD_MISSING, device, driver->call);
        return;
    }
    struct probe_record record = {.error.code = driver->result};
    snprintf(record.error.name, sizeof record.error.name, "%s", driver_error_name(driver));
    send_record(PROBE_RECORD_ERROR, device, driver->call, &record);
}

void begin_step(int device, const char *name)
{
    send_text(PROBE_RECORD_STEP, device, name);
}
