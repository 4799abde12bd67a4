/* One cache line of padding puts each track's line into a set of its own. */
#include <stdio.h>
#include <stdlib.h>

enum { TRACKS = 64, FRAMES = 1024, BUFFERS = 12000 };

struct track {
    int frames[FRAMES];
    char padding[64];
};

static int loudest_of_mix(const struct track *tracks, int track_count)
{
    int loudest = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        int mix = 0;
        for (int track = 0; track < track_count; track++)
            mix += tracks[track].frames[frame];
        if (mix > loudest)
            loudest = mix;
    }
    return loudest;
}

int main(void)
{
    struct track *tracks = calloc(TRACKS, sizeof *tracks);
    long total = 0;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        tracks[buffer % TRACKS].frames[buffer % FRAMES] = buffer % 100;
        total += loudest_of_mix(tracks, TRACKS);
    }
    printf("the mean peak was %.3f\n", (double)total / BUFFERS);
    free(tracks);
}
