/* glheap whatif --split=bodies:height,speed
 * A vector that grows, of a class with a base. */
#include <cstdio>
#include <vector>

enum { COUNT = 60000, STEPS = 30 };

struct Named {
    char name[56];
};

#ifdef EDITED
struct Motion {
    double height, speed;
};
struct Body : Named {
    double mass, spare[6];
};
#define MOTIONS motions
#else
struct Body : Named {
    double height, mass, spare[6], speed;
};
#define MOTIONS bodies
#endif

int main()
{
    std::vector<Body> bodies;
#ifdef EDITED
    std::vector<Motion> motions;
#endif
    for (int i = 0; i < COUNT; i++) {
        bodies.emplace_back();
#ifdef EDITED
        motions.emplace_back();
#endif
        MOTIONS.back().speed = i % 5;
    }
    for (int step = 0; step < STEPS; step++) {
        for (auto &moving : MOTIONS)
            moving.height += moving.speed;
        __asm__ volatile("" ::"r"(bodies.data()), "r"(MOTIONS.data()) : "memory");
    }
    std::printf("%.0f\n", MOTIONS.back().height);
}
