// Allocates 64 bytes 100 times with each form of operator new, and frees with each form of delete.
#include <dlfcn.h>
#include <new>

#include "workload.h"

static void *volatile block;

int main(int count, char **words)
{
    const std::align_val_t wide{64};
    const std::nothrow_t &safe = std::nothrow;
    for (int round = 0; round < 100; round++) {
        block = operator new(64); // @plain
        round % 2 ? operator delete(block) : operator delete(block, safe);
        block = operator new[](64); // @array
        round % 2 ? operator delete[](block) : operator delete[](block, safe);
        block = operator new(64, safe); // @nothrow
        operator delete(block);
        block = operator new[](64, safe); // @nothrow_array
        operator delete[](block);
        block = operator new(64, wide); // @aligned
        round % 2 ? operator delete(block, wide) : operator delete(block, wide, safe);
        block = operator new[](64, wide); // @aligned_array
        round % 2 ? operator delete[](block, wide) : operator delete[](block, wide, safe);
        block = operator new(64, wide, safe); // @aligned_nothrow
        operator delete(block, wide);
        block = operator new[](64, wide, safe); // @aligned_nothrow_array
        operator delete[](block, wide);
        delete static_cast<long *>(block = new long); // @sized
    }
    if (count > 1)
        reinterpret_cast<void (*)(int)>(dlsym(dlopen(words[1], RTLD_NOW), "allocate"))(7);
    return 0;
}
