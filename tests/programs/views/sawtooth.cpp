/* A map that gains 2,500 entries and loses 2,000, forty times, beside one that loses all it gains.
 */
#include <array>
#include <map>
#include <unistd.h>

#include "workload.h"

struct Session {
    std::array<char, 1000> state;
};

static std::map<long, Session> sessions, requests;

int main()
{
    long next = 0;
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 2500; i++, next++) {
            sessions[next].state[0] = 1;
            requests[next].state[0] = 1;
        }
        SPEND (0.008)
            USE(&next);
        for (int i = 0; i < 2000; i++)
            sessions.erase(sessions.begin());
        requests.clear();
        SPEND (0.008)
            USE(&next);
    }
    _exit(0); /* as a server is stopped, with its tables alive */
}
