/* C++ objects that are held by pointers into their middles, and some that are lost. */
#define _GLIBCXX_USE_CXX11_ABI 0 // NOLINT(bugprone-reserved-identifier): the string with a header
#include <iostream>
#include <map>
#include <memory>
#include <string>

#include "leaky.h"

struct Counted {
    ~Counted()
    {
        USE(this);
    }
    long value = 0;
};

struct Left {
    virtual ~Left() = default;
    long left = 0;
};

struct Right {
    virtual ~Right() = default;
    long right = 0;
};

struct Both : Left, Right {
};

struct Peer {
    std::shared_ptr<Peer> other;
};

namespace shop
{
struct Basket {
    APART void forget(int count);
};

void Basket::forget(int count)
{
    auto *prices = new std::map<int, long>; /* @map */
    for (int i = 0; i < count; i++)
        (*prices)[i] = i;
    USE(prices);
    USE(this);
}
} // namespace shop

static Counted *volatile array;
static Right *volatile base;
static std::string *volatile text;

static APART void keep()
{
    array = new Counted[7];           /* @array */
    base = new Both;                  /* @base */
    text = new std::string(100, 'x'); /* @string */
}

static APART void lose_cycle()
{
    auto one = std::make_shared<Peer>();
    one->other = std::make_shared<Peer>();
    one->other->other = one;
}

int main(int argc, char **)
{
    keep();
    shop::Basket().forget(argc + 4);
    lose_cycle();
    try {
        throw std::string("caught");
    } catch (const std::string &words) {
        std::cout << words << std::endl;
    }
    scrub();
}
