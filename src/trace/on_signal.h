/* What the supervisor does with a signal on its way to a traced thread. */
#pragma once

#include "trace/relay.h"
#include "trace/tracer.h"

void on_signal(struct tracer *tracer, struct relay *relay, struct thread *thread, int signal);
