// Replaces only the basic operator new and delete; the other forms must end up calling them.
// Breaks a profiler whose new[] or nothrow wrappers go straight to malloc.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

static long news, deletes;

__attribute__((noinline)) void *operator new(std::size_t size)
{
    char *block = static_cast<char *>(std::malloc(size + 16));
    if (!block)
        throw std::bad_alloc();
    news++;
    return block + 16; // Room for a header, so only the matching delete can free it.
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    if (!block)
        return;
    deletes++;
    std::free(static_cast<char *>(block) - 16);
}

int main()
{
    long news_before = news, deletes_before = deletes;
    for (int i = 0; i < 20000; i++) {
        int *volatile one = new int(i);
        int *volatile many = new int[1 + i % 50];
        int *volatile careful = new (std::nothrow) int;
        for (volatile int j = 0; j < 4000; j = j + 1) {
        }
        delete one;
        delete[] many;
        delete careful;
    }
    std::printf("%ld new, %ld delete\n", news - news_before, deletes - deletes_before);
}
