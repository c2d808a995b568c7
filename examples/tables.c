/* A library for scripts/demo, broken on purpose: it trusts a variable to be set. */
#include <stdlib.h>
#include <string.h>

static size_t folder_length;

__attribute__((constructor)) static void find_tables(void)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
    folder_length = strlen(getenv("TABLE_DIR"));
}

int tables_found(void)
{
    return folder_length > 0;
}
