/* The GPU code that nvcc embeds in a file. No toolkit is needed to read it. */
#pragma once

#include "elf/binary.h"
#include "model/device_code.h"

/* Adds every fatbin of the file. */
void fatbin_read_all(struct arena *arena, const struct binary *binary, struct device_code *code);
/* Adds the one fatbin, cubin or PTX text that starts at `bytes`. False if it is none of these.
 * Without `is_whole`, it may go on beyond `size`. */
bool fatbin_read_image(struct arena *arena, const unsigned char *bytes, size_t size, bool is_whole,
                       struct device_code *code);
