/* Mixes the tracks of a recording. They lie 16 KiB apart, so the cache lines of one instant all
 * fall into the same cache set. */
#include <stdio.h>
#include <stdlib.h>

enum { TRACKS = 96, FRAMES = 2048, TAKES = 8000 };

struct track {
    long frames[FRAMES];
};

static long loudest_of_mix(const struct track *tracks, int track_count)
{
    long loudest = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        long mix = 0;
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
    for (int track = 0; track < TRACKS; track++)
        for (int frame = 0; frame < FRAMES; frame++)
            tracks[track].frames[frame] = (track + 1) * frame % 199 - 99;
    long total = 0;
    for (int take = 0; take < TAKES; take++)
        total += loudest_of_mix(tracks, TRACKS - take % 8);
    printf("the mean peak was %.3f\n", (double)total / TAKES);
    free(tracks);
}
