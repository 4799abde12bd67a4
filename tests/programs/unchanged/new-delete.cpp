// Uses plain, array, nothrow, sized and aligned new and delete, new_handler and bad_alloc.
// Breaks wrappers that skip the handler loop, return null, or cannot be thrown through.
#include <cstdint>
#include <cstdio>
#include <new>

static volatile std::size_t huge = SIZE_MAX / 4;
static void *volatile block;
static int handler_calls, misaligned;
static const std::align_val_t wide{256};

static void give_up_third_time()
{
    delete[] static_cast<char *>(block = new char[100]);
    if (++handler_calls == 3)
        std::set_new_handler(nullptr);
}

template <class Allocate> static void exhaust(const char *name, Allocate allocate)
{
    const char *result;
    handler_calls = 0;
    std::set_new_handler(give_up_third_time);
    try {
        result = (block = allocate()) ? "block" : "null";
    } catch (const std::bad_alloc &) {
        result = "bad_alloc";
    }
    std::printf("%s: %s after %d handler calls\n", name, result, handler_calls);
}

static void *aligned(void *address)
{
    block = address;
    misaligned += reinterpret_cast<std::uintptr_t>(block) % 256 != 0;
    return block;
}

int main()
{
    exhaust("new", [] { return operator new(huge); });
    exhaust("new[]", [] { return operator new[](huge); });
    exhaust("nothrow", [] { return operator new(huge, std::nothrow); });
    exhaust("aligned", [] { return operator new(huge, wide); });
    exhaust("aligned nothrow[]", [] { return operator new[](huge, wide, std::nothrow); });
    for (std::size_t i = 0; i < 20000; i++) {
        std::size_t size = i % 700;
        operator delete(block = operator new(size));
        operator delete(block = operator new(size), size);
        operator delete[](block = operator new[](size), size);
        operator delete[](block = operator new[](size, std::nothrow), std::nothrow);
        operator delete(aligned(operator new(size, wide)), wide);
        operator delete(aligned(operator new(size, wide)), size, wide);
        operator delete[](aligned(operator new[](size, wide)), size, wide);
        operator delete(aligned(operator new(size, wide, std::nothrow)), wide, std::nothrow);
        for (volatile int j = 0; j < 3000; j = j + 1) {
        }
    }
    std::printf("%d misaligned\n", misaligned);
}
