// Prints, for bytes of its blocks: the block's size, the offset, and the field that lies there.
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "workload.h"

struct Empty {
};

struct Located : Empty {
    double x = 0, y = 0;
};

struct Named {
    long serial = 0;
};

struct Ship : Located, Named {
    int crew = 0;
    char log[100] = {};
};

struct Harbour {
    NOINLINE ~Harbour()
    {
        USE(this);
    }
    long berths = 0, depth = 0, tide = 0;
};

static void has(size_t bytes, const void *block, const void *member, const char *field)
{
    USE(block);
    printf("%zu %td %s\n", bytes, (const char *)member - (const char *)block, field);
}

static NOINLINE double *new_tide(std::unordered_map<long, Located> &tides, long key)
{
    return &tides[key].y;
}

int main()
{
    std::vector<Ship> fleet(9);
    has(9 * sizeof(Ship), fleet.data(), &fleet[4].x, "x");
    has(9 * sizeof(Ship), fleet.data(), &fleet[4].serial, "serial");
    has(9 * sizeof(Ship), fleet.data(), &fleet[8].crew, "crew");

    auto flagship = std::make_unique<Ship>();
    has(sizeof(Ship), flagship.get(), &flagship->y, "y");

    std::map<long, Ship> registry;
    Ship &ship = registry[1];
    const size_t links = 4 * sizeof(void *), node = links + sizeof(long) + sizeof(Ship);
    has(node, (char *)&ship - sizeof(long) - links, &ship.crew, "second.crew");

    // operator[] returns a pointer into the node.
    std::unordered_map<long, Located> tides(1);
    double *tide = new_tide(tides, 1);
    const size_t hash_node = sizeof(void *) + sizeof(long) + sizeof(Located);
    has(hash_node, (char *)(tide + 1) - hash_node, tide, "second.y");

    // An array of a class with a destructor starts with its length.
    Harbour *harbours = new Harbour[11];
    has(sizeof(size_t) + 11 * sizeof(Harbour), (size_t *)harbours - 1, &harbours[5].depth, "depth");
    delete[] harbours;
}
