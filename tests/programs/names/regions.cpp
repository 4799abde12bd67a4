// OpenMP regions, each of which allocates a block of its own size.
#include <cstdlib>

void *volatile sink;

namespace app
{
struct Grid {
    void relax();
};

void Grid::relax()
{
    auto size = [] { return 7001; };
#pragma omp parallel num_threads(1)
    sink = std::malloc(size());
}

template <int Bytes> __attribute__((noinline)) void scale()
{
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < 1; i++)
        sink = std::malloc(Bytes);
}
} // namespace app

int main()
{
    app::Grid().relax();
    app::scale<7002>();
#pragma omp parallel num_threads(1)
    {
        sink = std::malloc(7003);
    }
}
