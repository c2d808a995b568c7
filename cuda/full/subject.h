/* One GPU under --probe=full. */
#pragma once

#include "../nvml.h"
#include "model/probe_wire.h"
#include "pattern.h"

struct subject {
    struct driver *driver;
    struct device device;
    struct nvml_gpu nvml;
    struct pattern pattern;
    int64_t most_used; /* more memory in use than this is another process's; 0: not known */
    bool is_shared;    /* another process has come */
};

void subject_send(const struct subject *gpu, enum probe_reading reading, double value);
/* If NVML has said that it is lost. This must come before NVML is asked about another GPU. */
void subject_send_loss(const struct subject *gpu);

/* Once the probe has allocated what it will for a while. */
void subject_note_own_memory(struct subject *gpu);
/* With the probe's context on it. Once this is false, it stays so, and cudiag has been told. */
bool subject_is_alone(struct subject *gpu);
