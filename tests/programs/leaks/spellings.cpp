// Leaks from functions that a demangler spells differently from the debug information.
#include <cstdlib>
#include <cstring>
#include <string>

void *volatile sink;
const char *volatile text = "eleven char";

namespace codec
{
inline namespace v2
{
void load_tables()
{
    sink = std::malloc(100);
}
} // namespace v2
} // namespace codec

template <class Key> struct Index {
    void grow()
    {
        sink = std::malloc(200);
    }
};

std::string banner()
{
    sink = std::malloc(400);
    return "";
}

namespace
{
void fill(int *)
{
    sink = std::malloc(800);
}
} // namespace

static void scrub()
{
    volatile char bytes[8192];
    for (volatile char &byte : bytes)
        byte = 0;
}

int main()
{
    codec::load_tables();
    Index<unsigned long>().grow();
    banner();
    fill(nullptr);
    sink = strdup(text);
    sink = nullptr;
    scrub();
}
