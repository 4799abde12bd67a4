// Symbols of every kind that the compiler mangles, clones or makes itself.
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "workload.h"

namespace app
{
namespace
{
long unlisted[1 << 16];
}

thread_local std::vector<long> mine(1 << 16);
std::map<std::string, long> by_name{{"a name that is too long to lie in place", 1}};

struct Base {
    virtual ~Base() = default;
    long padding = 0;
};

struct Worker {
    virtual ~Worker() = default;
    virtual void work(size_t at) = 0;
};

template <class T, int Count> struct Table : Base, Worker {
    static inline T shared[Count];
    std::vector<T> own = std::vector<T>(Count);

    NOINLINE void work(size_t at) override
    {
        static T seen[Count];
        USE(shared[at % Count]++ + seen[at % Count]++ + own[at % Count]++);
    }
};

static NOINLINE long *cloned(size_t count, bool is_refused)
{
    if (is_refused)
        abort();
    return new long[count]();
}
} // namespace app

int main()
{
    static app::Worker *volatile worker;
    worker = new app::Table<long, 1 << 16>;
    static long *lost;
    lost = app::cloned(1 << 16, false);
    std::function<void(size_t)> step = [](size_t at) {
        worker->work(at);
        USE(app::unlisted[at]++ + app::mine[at]++ + lost[at]++);
    };
    uint64_t seed = 1;
    SPEND (0.3)
        for (int i = 0; i < 10000; i++)
            step(xorshift(&seed) % (1 << 16));
    lost = nullptr;
    worker = nullptr;
}
