/* Each way in which one thread can lose a block or keep it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "leaky.h"

struct node {
    struct node *next;
    char *text;
    long number;
};

static void *volatile kept[8];
static volatile size_t no_bytes;

static APART void lose_plain(void)
{
    for (int i = 0; i < 3; i++)
        USE(malloc(100));         /* @plain */
    USE(malloc(no_bytes));        /* @empty */
    USE(calloc(1, 1 << 20));      /* @large */
    USE(aligned_alloc(256, 512)); /* @aligned */
    USE(no_bytes);
}

/* Built from its tail, so the head is found last. */
static APART void lose_list(void)
{
    struct node *head = NULL;
    for (int i = 0; i < 10; i++) {
        struct node *node = malloc(sizeof *node); /* @list */
        node->next = head;
        node->text = calloc(1, 50); /* @text */
        head = node;
    }
    USE(head);
}

static APART void lose_ring(void)
{
    struct node *first = calloc(1, 40); /* @ring */
    first->next = calloc(1, 40);        /* @ring_rest */
    first->next->next = first;
    USE(first);
}

static APART void keep_middles(void)
{
    struct node *node = calloc(1, 200); /* @middle */
    node->text = calloc(1, 70);
    kept[0] = (char *)node + 100;
    char *both = calloc(1, 210); /* @both */
    kept[1] = both + 100;
    kept[2] = both;
    char *passed = calloc(1, 220); /* @past_end */
    kept[3] = passed + 220;
    kept[4] = malloc(no_bytes);     /* @kept_empty */
    long *counted = calloc(1, 248); /* @counted */
    counted[0] = 240;
    kept[5] = counted + 1;
}

static APART void keep_in_mappings(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS, rights = PROT_READ | PROT_WRITE;
    void **mapped = mmap(NULL, 1 << 20, rights, flags, -1, 0);
    mapped[70000] = calloc(1, 310); /* @in_mapping */
    void **unseen = (void **)syscall(SYS_mmap, NULL, 4096, rights, flags, -1, 0);
    unseen[3] = calloc(1, 320); /* @in_raw_mapping */
    void **shared = mmap(NULL, 4096, rights, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared[0] = calloc(1, 330); /* @in_shared_mapping */
    void **gone = mmap(NULL, 4096, rights, flags, -1, 0);
    gone[0] = calloc(1, 340); /* @in_unmapped */
    munmap(gone, 4096);
}

static APART void lose_behind_stale_pointers(void)
{
    void **freed = malloc(400), **recycled = malloc(600), **shrunk = malloc(2000);
    freed[10] = calloc(1, 410);    /* @in_freed */
    recycled[10] = calloc(1, 420); /* @in_recycled */
    shrunk[200] = calloc(1, 430);  /* @in_regrown */
    USE(freed);
    USE(recycled);
    USE(shrunk);
    shrunk = realloc(shrunk, 16);
    USE(shrunk);
    kept[6] = realloc(shrunk, 2000);
    free(freed);
    free(recycled);
    kept[7] = malloc(600);
}

/* glibc remembers where it last split a free chunk, and this block grows over that place. */
static APART void lose_over_a_split(void)
{
    void *whole = malloc(3000), *fence = malloc(3000);
    USE(whole);
    USE(fence);
    free(whole);
    void *part = malloc(900);
    USE(part);
    USE(realloc(part, 3000)); /* @over_split */
    free(fence);
}

int main(void)
{
    puts("begun");
    lose_plain();
    lose_list();
    lose_ring();
    keep_middles();
    keep_in_mappings();
    lose_behind_stale_pointers();
    /* The allocator's pointer to its free space lies in this block's last word. */
    USE(malloc(5000)); /* @last */
    lose_over_a_split();
    scrub();
    return 0;
}
