/* The counts of ECC errors are the volatile ones, which start when the driver is loaded: older
 * errors have been dealt with by remapping. */
#include "counters.h"

enum { ECC_CORRECTED, ECC_UNCORRECTED };
enum { ECC_VOLATILE };
enum { PASSTHROUGH = 1, VIRTUAL_GPU = 2 };

static void send_ecc(const struct subject *gpu, const struct nvml *nvml, void *board)
{
    unsigned is_on = 0, after_reset = 0;
    unsigned long long count = 0;
    if (NVML_CALL(nvml, DeviceGetEccMode, board, &is_on, &after_reset))
        subject_send(gpu, READING_ECC_IS_ON, is_on);
    if (NVML_CALL(nvml, DeviceGetTotalEccErrors, board, ECC_CORRECTED, ECC_VOLATILE, &count))
        subject_send(gpu, READING_ECC_CORRECTED, (double)count);
    if (NVML_CALL(nvml, DeviceGetTotalEccErrors, board, ECC_UNCORRECTED, ECC_VOLATILE, &count))
        subject_send(gpu, READING_ECC_UNCORRECTED, (double)count);
}

/* GPUs before Ampere retire pages in place of remapping rows. */
static void send_repairs(const struct subject *gpu, const struct nvml *nvml, void *board)
{
    unsigned corrected = 0, uncorrected = 0, is_pending = 0, has_failed = 0;
    if (NVML_CALL(nvml, DeviceGetRemappedRows, board, &corrected, &uncorrected, &is_pending,
                  &has_failed)) {
        subject_send(gpu, READING_ROWS_REMAPPED, (double)corrected + uncorrected);
        subject_send(gpu, READING_REPAIR_IS_PENDING, is_pending);
        subject_send(gpu, READING_REPAIR_HAS_FAILED, has_failed);
    } else if (NVML_CALL(nvml, DeviceGetRetiredPagesPendingStatus, board, &is_pending)) {
        subject_send(gpu, READING_REPAIR_IS_PENDING, is_pending);
    }
}

void counters_send(const struct subject *gpu)
{
    const struct nvml *nvml = gpu->nvml.nvml;
    void *board = gpu->nvml.board;
    unsigned mode = 0, milliwatts = 0;
    bool has_mode = board && NVML_CALL(nvml, DeviceGetVirtualizationMode, board, &mode);
    subject_send(gpu, READING_IS_PARTITION, gpu->nvml.is_mig || (has_mode && mode == VIRTUAL_GPU));
    subject_send(gpu, READING_IS_PASSED_THROUGH, has_mode && mode == PASSTHROUGH);
    if (board && NVML_CALL(nvml, DeviceGetEnforcedPowerLimit, board, &milliwatts))
        subject_send(gpu, READING_WATTS_LIMIT, milliwatts / 1e3);
    if (board) {
        send_ecc(gpu, nvml, board);
        send_repairs(gpu, nvml, board);
    }
    subject_send_loss(gpu);
}
