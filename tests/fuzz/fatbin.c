/* A fatbin, cubin or PTX text, alone or inside an ELF file. */
#include "elf/fatbin.h"
#include "harness.h"

static void judge(struct arena *arena, const struct device_code *code)
{
    struct gpu_setting setting = {.capability = 90, .driver_version = 12040};
    struct gpu_targets all = device_code_targets(arena, code, NULL),
                       misfits = device_code_targets(arena, code, &setting);
    struct code_fit fit = device_code_fit(code, &setting);
    fuzz_require(fit.misfits <= fit.fatbins && misfits.count <= all.count, "misfits are a subset");
    const struct gpu_target *beyond = device_code_beyond_driver(code, &setting);
    fuzz_require(!beyond || gpu_target_driver(beyond) > setting.driver_version, "it needs more");
    fuzz_require(fit.best != FIT_DRIVER_TOO_OLD || beyond, "an old driver has a reason");
    fuzz_use_text(cuda_version_words(arena, device_code_toolkit(code)));
    fuzz_use_text(gpu_targets_words(arena, &all));
}

static void examine(const char *path)
{
    SCRATCH_ARENA(arena);
    AUTO_BINARY(binary);
    struct device_code code = {0};
    if (binary_open(&binary, path, NULL))
        fatbin_read_all(&arena, &binary, &code);
    judge(&arena, &code);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCRATCH_ARENA(arena);
    struct device_code code = {0};
    fatbin_read_image(&arena, bytes, size, size % 2, &code);
    judge(&arena, &code);
    if (size && *bytes == ELFMAG0)
        fuzz_elf_both_ways(examine, fuzz_file(0, bytes, size));
    return 0;
}
