/* Copies between the host and a GPU, and the state of the PCIe link during them. */
#pragma once

#include "subject.h"

/* In the GPU's context. False if a call of the driver failed. */
bool host_copies_test(struct subject *gpu, struct buffer buffer);
