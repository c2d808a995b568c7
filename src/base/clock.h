/* The one clock that all time stamps share, the auditor's included. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_in_ms(int ms)
{
    return clock_now_ns() + ms * NS_PER_MS;
}

/* For putting the runs of different nodes in order. */
static inline int64_t clock_wall_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline struct timespec clock_span(int64_t ns)
{
    return ns > 0 ? (struct timespec){ns / NS_PER_S, ns % NS_PER_S} : (struct timespec){0, 0};
}

/* False if a signal cut it short. */
static inline bool clock_sleep(int64_t ns)
{
    const struct timespec span = clock_span(ns);
    return nanosleep(&span, NULL) == 0;
}
