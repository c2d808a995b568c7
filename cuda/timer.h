/* Times work in the default stream of the current context. */
#pragma once

#include "driver.h"

struct timer {
    struct driver *driver;
    void *start, *stop; /* events */
};

bool timer_create(struct timer *timer, struct driver *driver);
bool timer_start(const struct timer *timer);
bool timer_stop(const struct timer *timer);
/* Waits for the work between those two. */
bool timer_read(const struct timer *timer, double *seconds);
/* Likewise, and keeps the best rate so far. */
bool timer_keep_best(const struct timer *timer, size_t bytes, double *bytes_per_second);
