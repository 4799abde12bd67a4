// Splits, replaces, moves and shrinks mappings, maps a file, and makes calls that must fail.
// Breaks a profiler that expects munmap to match an mmap, or loses mremap's fifth argument.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static int reshape(size_t page)
{
    char *area = mmap(NULL, 16 * page, RW, ANONYMOUS, -1, 0);
    for (int i = 0; i < 16; i++)
        area[i * page] = 'a' + i;
    int good = mmap(area + page, page, RW, ANONYMOUS | MAP_FIXED, -1, 0) == area + page;
    good &= area[page] == 0 && area[2 * page] == 'c';
    char *target = area + 12 * page;
    good &= mremap(area + 4 * page, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, target) == target;
    good &= *target == 'e';
    good &= munmap(area + 2 * page, 2 * page) == 0;
    good &= mremap(area + 5 * page, 7 * page, page, 0) == area + 5 * page;
    char *grown = mremap(area + 5 * page, page, 64 * page, MREMAP_MAYMOVE);
    good &= grown[0] == 'f' && grown[63 * page] == 0;
    good &= munmap(grown, page) == 0 && munmap(grown + page, 63 * page) == 0;
    good &= munmap(area, page + 1) == 0 && munmap(target, 4 * page) == 0;
    for (volatile int i = 0; i < 30000; i++) {
    }
    return good;
}

static void show(const char *name, int failed)
{
    printf("%s: %d\n", name, failed ? errno : 0);
}

int main(void)
{
    size_t page = getpagesize();
    int good = 0, file = open("data", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 2000; i++)
        good += reshape(page);
    printf("%d rounds good\n", good);

    pwrite(file, "second page", 12, page);
    char *view = mmap64(NULL, page, RW, MAP_SHARED, file, page);
    puts(view);
    show("empty", mmap(NULL, 0, RW, ANONYMOUS, -1, 0) == MAP_FAILED);
    show("too large", mmap(NULL, -page, RW, ANONYMOUS, -1, 0) == MAP_FAILED);
    show("no file", mmap(NULL, page, RW, MAP_SHARED, -1, 0) == MAP_FAILED);
    show("odd offset", mmap(NULL, page, RW, MAP_SHARED, file, 1) == MAP_FAILED);
    show("occupied", mmap(view, page, RW, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED);
    show("odd address", munmap(view + 1, page) != 0);
    show("odd remap", mremap(view + 1, page, page, 0) == MAP_FAILED);
    return 0;
}
