// Built twice. With FRAME defined, the same addresses have other unwind rules and other lines.
#include "workload.h"

extern "C" void allocate(int count)
{
#ifdef FRAME
    volatile char frame[FRAME];
    for (frame[0] = 0; frame[0] < count; frame[0] = frame[0] + 1)
        USE(new char[200]); // @second NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): counted
#else
    for (int round = 0; round < count; round++)
        USE(new char[100]); // @first NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): counted
#endif
}
