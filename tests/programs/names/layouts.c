/* Prints, for bytes of its blocks: the block's size, the offset, and the field that lies there. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

struct vector {
    float x, y;
};

struct body {
    char tag;
    struct vector speed;
    struct vector trail[4];
    union {
        long whole;
        double real;
    } value;
    struct {
        int anonymous;
    };
    unsigned alive : 1, colour : 7, age : 8;
    int grid[2][3];
};

struct packet {
    long length;
    struct vector points[];
};

enum { BODIES = 7, PACKET_BYTES = 808 };

static void body_has(size_t offset, const char *field)
{
    printf("%zu %zu %s\n", BODIES * sizeof(struct body), 3 * sizeof(struct body) + offset, field);
}

int main(void)
{
    struct body *bodies = calloc(BODIES, sizeof *bodies);
    struct packet *packet = malloc(PACKET_BYTES);
    USE(bodies);
    USE(packet);
    body_has(offsetof(struct body, tag), "tag");
    body_has(offsetof(struct body, speed.y), "speed.y");
    body_has(offsetof(struct body, trail[2].x), "trail[].x");
    body_has(offsetof(struct body, value), "value.whole|real");
    body_has(offsetof(struct body, anonymous), "anonymous");
    body_has(offsetof(struct body, anonymous) + sizeof(int), "alive|colour");
    body_has(offsetof(struct body, anonymous) + sizeof(int) + 1, "age");
    body_has(offsetof(struct body, grid[1][2]), "grid[]");
    printf("%d %zu length\n", PACKET_BYTES, offsetof(struct packet, length));
    printf("%d %zu points[].y\n", PACKET_BYTES, offsetof(struct packet, points[50].y));
}
