/* What a file shows of the way in which it uses CUDA. */
#pragma once

#include "elf/binary.h"

/* The toolkit's libcuda for linking, whose every function returns an error. */
bool cuda_traits_is_stub_driver(const struct binary *binary);
/* The CUDA version of the runtime that the file is or contains, or a lower bound; else 0. */
int cuda_traits_runtime_version(const struct binary *binary);
bool cuda_traits_needs_cuda(const struct binary *binary);
bool cuda_traits_has_address_sanitizer(const struct binary *binary);
