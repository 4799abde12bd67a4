// glheap record --source=timer
// Containers and an xmalloc hide the call site: each object belongs to the user's own line.
#include "case.h"
#include <memory>
#include <vector>

static KERNEL void *xmalloc(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}

static KERNEL uint64_t gather(uint64_t *table, uint64_t mask, uint64_t *seed)
{
    uint64_t state = *seed, sum = 0;
    for (int i = 0; i < 50000; i++)
        sum += table[next_random(&state) & mask];
    *seed = state;
    return sum;
}

int main()
{
    const size_t slots = 1 << 24;
    uint64_t seed = 1;
    std::vector<uint64_t> prices(slots, 1);                       // @prices
    auto volumes = std::make_unique<uint64_t[]>(slots);           // @volumes
    uint64_t *bids = static_cast<uint64_t *>(xmalloc(slots * 8)); // @bids
    uint64_t *asks = static_cast<uint64_t *>(xmalloc(slots * 8)); // @asks
    for (size_t i = 0; i < slots; i += 512)
        bids[i] = asks[i] = i;

    FOR_SECONDS(1.6) KEEP(gather(prices.data(), slots - 1, &seed));
    FOR_SECONDS(0.4) KEEP(gather(volumes.get(), slots - 1, &seed));
    FOR_SECONDS(1.4) KEEP(gather(bids, slots - 1, &seed));
    FOR_SECONDS(0.6) KEEP(gather(asks, slots - 1, &seed));

    expect_share("@prices", 0.40);
    expect_share("@volumes", 0.10);
    expect_share("@bids", 0.35);
    expect_share("@asks", 0.15);
    expect_exactly("@prices", "bytes", slots * 8);
    expect_text("@prices", "name", "prices");
    expect_text("@asks", "name", "asks");
    free(bids);
    free(asks);
    return 0;
}
