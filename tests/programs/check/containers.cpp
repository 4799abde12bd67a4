/* glheap check
 * Errors in C++: a vector, an object that was deleted, and the wrong delete. */
#include <vector>

namespace shop
{
struct Order {
    int quantity;
    double price;
};
} // namespace shop

static volatile double sink;

__attribute__((noipa)) static void total(const std::vector<shop::Order> &list, int last)
{
    sink = list[last].price; /* error: overflow orders price */
}

__attribute__((noipa)) static void cancel(shop::Order *one)
{
    sink = one->price; /* error: use-after-free pending price */
}

__attribute__((noipa)) static void release(long *block)
{
    delete block; /* error: mismatched-free counts */
    sink = 0;
}

int main()
{
    std::vector<shop::Order> orders(6);
    auto *pending = new shop::Order();
    long *counts = new long[4];
    total(orders, 6);
    delete pending;
    cancel(pending);
    release(counts);
}
