/* Memory that faults, blocks or is vast, and a list too long to recurse on. It loses 64 bytes. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "leaky.h"

enum { PAGE = 4096, RIGHTS = PROT_READ | PROT_WRITE };

static void *volatile kept[4];

static APART void map_file_past_its_end(void)
{
    int file = open("mapped", O_RDWR | O_CREAT, 0600);
    void **words = mmap(NULL, 1 << 20, RIGHTS, MAP_SHARED, file, 0);
    if (ftruncate(file, PAGE) != 0)
        abort();
    words[0] = calloc(1, 10);
}

/* A read of this would wait for ever. Some systems do not allow it. */
static APART void map_unserved_pages(void)
{
    void *start = mmap(NULL, 1 << 20, RIGHTS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
    ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API});
    ioctl(faults, UFFDIO_REGISTER,
          &(struct uffdio_register){{(size_t)start, 1 << 20}, UFFDIO_REGISTER_MODE_MISSING});
}

static APART void map_vast_space(void)
{
    size_t bytes = 32UL << 30;
    void **words = mmap(NULL, bytes, RIGHTS, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (words != MAP_FAILED)
        words[bytes / sizeof *words - 1] = calloc(1, 20);
}

static APART void keep_blocks_with_guards(void)
{
    for (size_t i = 0, pages = 2; i < 2; i++, pages = 40) {
        void **block = aligned_alloc(PAGE, pages * PAGE);
        block[0] = NULL;
        block[PAGE / sizeof *block] = calloc(1, 30);
        mprotect(block, PAGE, PROT_NONE);
        kept[i] = block;
    }
}

static APART void keep_long_list(void)
{
    for (int i = 0; i < 300000; i++) {
        void **node = malloc(sizeof *node);
        *node = kept[2];
        kept[2] = node;
    }
}

/* Clearing new blocks must spare what the program wrote, even past the size that it asked for. */
static APART void grow_a_full_block(void)
{
    char *block = malloc(17);
    size_t usable = malloc_usable_size(block);
    for (size_t i = 0; i < usable; i++)
        ((volatile char *)block)[i] = 1;
    block = realloc(block, 100000);
    for (size_t i = 0; i < usable; i++)
        if (((volatile char *)block)[i] != 1)
            abort();
    free(block);
}

static APART void leave_block_untouched(void)
{
    unsigned char is_resident = 1;
    char *block = malloc(256 << 20);
    mincore((void *)((size_t)(block + (128 << 20)) / PAGE * PAGE), PAGE, &is_resident);
    if (is_resident & 1)
        abort();
    kept[3] = block;
}

int main(void)
{
    map_file_past_its_end();
    map_unserved_pages();
    map_vast_space();
    keep_blocks_with_guards();
    keep_long_list();
    grow_a_full_block();
    leave_block_untouched();
    USE(calloc(1, 64));
    scrub();
    return 0;
}
