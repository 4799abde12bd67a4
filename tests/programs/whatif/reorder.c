/* glheap whatif --reorder=sessions:key,expires,hits
 * Random lookups use three members that lie on three cache lines. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 65536, LOOKUPS = 1000000 };

#ifdef EDITED
struct session {
    long key, expires, hits;
    char user[88], agent[80];
};
#else
struct session {
    long key;
    char user[88];
    long expires;
    char agent[80];
    long hits;
};
#endif

int main(void)
{
    struct session *sessions = aligned_alloc(64, COUNT * sizeof *sessions);
    for (long i = 0; i < COUNT; i++) {
        sessions[i].key = i;
        sessions[i].expires = i % 100 + 1;
        sessions[i].hits = 0;
    }
    unsigned long state = 1;
    for (long i = 0; i < LOOKUPS; i++) {
        state = state * 6364136223846793005 + 1;
        struct session *session = &sessions[(state >> 33) % COUNT];
        if (session->key >= 0 && session->expires > 0)
            session->hits++;
    }
    printf("%ld\n", sessions[state % COUNT].hits);
}
