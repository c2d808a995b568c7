/* Each adds the checks of one part of a GPU. */
#pragma once

#include "gpu/health/exam.h"

void check_load(const struct gpu_exam *exam);
void check_memory(const struct gpu_exam *exam);
void check_host_link(const struct gpu_exam *exam);
void check_peer_copies(const struct gpu_exam *exam);
void check_peer_bandwidth(const struct gpu_exam *exam);
