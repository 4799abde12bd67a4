/* glheap whatif --split=particles:x,speed
 * The hot loop uses 16 of each particle's 128 bytes; a cold loop uses others. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, STEPS = 20 };

#ifdef EDITED
struct motion {
    double x, speed;
};
struct particle {
    long id;
    char origin[88];
    double mass;
    long born;
};
#define MOTION(i) motions[i]
#else
struct particle {
    long id;
    double x;
    char origin[88];
    double speed, mass;
    long born;
};
#define MOTION(i) particles[i]
#endif

int main(void)
{
    struct particle *particles = aligned_alloc(64, COUNT * sizeof *particles); /* @particles */
#ifdef EDITED
    struct motion *motions = aligned_alloc(64, COUNT * sizeof *motions);
#endif
    for (long i = 0; i < COUNT; i++) {
        particles[i].id = i;
        particles[i].mass = i % 7;
        MOTION(i).x = 0;
        MOTION(i).speed = i % 5;
    }
    for (int step = 0; step < STEPS; step++) {
        for (long i = 0; i < COUNT; i++)
            MOTION(i).x += MOTION(i).speed;
        __asm__ volatile("" ::"r"(particles), "r"(&MOTION(0)) : "memory");
    }
    double moment = 0;
    for (long i = 0; i < COUNT; i++)
        moment += particles[i].mass * MOTION(i).x;
    printf("%.0f\n", moment);
}
