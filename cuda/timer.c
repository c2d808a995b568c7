/* The events are freed with their context. */
#include "timer.h"

bool timer_create(struct timer *timer, struct driver *driver)
{
    timer->driver = driver;
    return DRIVER_CALL(driver, cuEventCreate, &timer->start, 0) &&
           DRIVER_CALL(driver, cuEventCreate, &timer->stop, 0);
}

bool timer_start(const struct timer *timer)
{
    return DRIVER_CALL(timer->driver, cuEventRecord, timer->start, NULL);
}

bool timer_stop(const struct timer *timer)
{
    return DRIVER_CALL(timer->driver, cuEventRecord, timer->stop, NULL);
}

bool timer_read(const struct timer *timer, double *seconds)
{
    float ms = 0;
    bool done = DRIVER_CALL(timer->driver, cuEventSynchronize, timer->stop) &&
                DRIVER_CALL(timer->driver, cuEventElapsedTime, &ms, timer->start, timer->stop);
    *seconds = ms / 1e3;
    return done;
}

bool timer_keep_best(const struct timer *timer, size_t bytes, double *bytes_per_second)
{
    double seconds = 0;
    if (!timer_read(timer, &seconds))
        return false;
    if (seconds > 0 && (double)bytes / seconds > *bytes_per_second)
        *bytes_per_second = (double)bytes / seconds;
    return true;
}
