// Allocators that put a header before the elements. Only `hits` is used in each array.
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <vector>

struct Record {
    long id, owner, hits, born, size;
};

void *operator new(std::size_t bytes)
{
    char *header = (char *)std::malloc(bytes + 16);
    return header + 16;
}

void operator delete(void *start) noexcept
{
    std::free((char *)start - 16);
}

void operator delete(void *start, std::size_t) noexcept
{
    operator delete(start);
}

template <class T> struct Aligned {
    using value_type = T;

    T *allocate(std::size_t count)
    {
        void *raw = std::malloc(count * sizeof(T) + 64);
        void **start = (void **)(((std::uintptr_t)raw + 64) & ~std::uintptr_t(63));
        start[-1] = raw;
        return (T *)start;
    }

    void deallocate(T *start, std::size_t)
    {
        std::free(((void **)start)[-1]);
    }
};

static __attribute__((noinline)) void *handmade(std::size_t bytes)
{
    return (void *)(((std::uintptr_t)std::malloc(bytes + 128) & ~std::uintptr_t(127)) + 128);
}

int main()
{
    const unsigned long count = 400000;
    std::vector<Record> with_header(count);
    std::vector<Record, Aligned<Record>> aligned(count);
    Record *by_hand = (Record *)handmade(count * sizeof(Record));
    for (unsigned long x = 1; std::clock() < CLOCKS_PER_SEC;)
        for (int i = 0; i < 1000000; i++) {
            x = x * 6364136223846793005UL + 1;
            unsigned long at = (x >> 33) % count;
            if (i < 333333)
                with_header[at].hits++;
            else if (i < 666666)
                aligned[at].hits++;
            else
                by_hand[at].hits++;
        }
    return with_header[0].hits + aligned[0].hits + by_hand[0].hits < 0;
}
