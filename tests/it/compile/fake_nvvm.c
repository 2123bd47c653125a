/*
 * Stands in for NVIDIA's compiler library, for faults that the real one will not produce on demand.
 * It answers every program with the PTX in FAKE_PTX, and crashes if that is not set.
 */
#include <stdlib.h>

int NvCliCompileProgram(const char **texts, unsigned count, const size_t *lengths, const char *options,
                        char **log, char **ptx) {
    (void)texts, (void)count, (void)lengths, (void)options, (void)log;
    if (!(*ptx = getenv("FAKE_PTX"))) abort();
    return 0;
}
