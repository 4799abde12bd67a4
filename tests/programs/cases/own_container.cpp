// glheap record --source=timer
// The program's own container is a wrapper, as std::vector is: each instance is an object.
#include "case.h"

template <class T> class Column
{
  public:
    explicit Column(size_t count) : cells_(new T[count]())
    {
    }
    ~Column()
    {
        delete[] cells_;
    }
    T *data()
    {
        return cells_;
    }

  private:
    T *cells_;
};

static KERNEL long gather(const long *table, uint64_t mask, uint64_t *seed)
{
    uint64_t state = *seed;
    long sum = 0;
    for (int i = 0; i < 50000; i++)
        sum += table[next_random(&state) & mask];
    *seed = state;
    return sum;
}

int main()
{
    const size_t count = 1 << 23;
    uint64_t seed = 1;
    Column<long> ranks(count);
    Column<long> degrees(count);
    FOR_SECONDS(1.8) KEEP(gather(ranks.data(), count - 1, &seed));
    FOR_SECONDS(0.6) KEEP(gather(degrees.data(), count - 1, &seed));
    expect_share("ranks", 0.75);
    expect_share("degrees", 0.25);
    expect_exactly("ranks", "bytes", count * sizeof(long));
}
