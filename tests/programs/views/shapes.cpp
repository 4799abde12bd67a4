// A type with a base class and a union, and one that ends in a flexible array.
#include <cstdlib>
#include <vector>

#include "workload.h"

enum { COUNT = 1 << 19 };

struct Tagged {
    long tag;
};

struct Shape : Tagged {
    union {
        long radius;
        double side;
    };
    char name[48];
};

struct Path {
    long length;
    long points[];
};

int main()
{
    uint64_t seed = 1;
    long sum = 0;
    std::vector<Shape> shapes(COUNT);
    auto *path = static_cast<Path *>(malloc(sizeof(Path) + 8 * COUNT * sizeof(long)));
    for (int i = 0; i < 8 * COUNT; i++)
        path->points[i] = i;
    USE(shapes.data());
    SPEND (0.2)
        for (int i = 0; i < 10000; i++)
            sum += shapes[(xorshift(&seed) + sum) % COUNT].radius;
    SPEND (0.2)
        for (int i = 0; i < 10000; i++)
            sum += path->points[(xorshift(&seed) + sum) % (8L * COUNT)];
    USE(sum);
    free(path);
}
