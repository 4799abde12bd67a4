// Faults in C++ containers: containers NAME.
#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "workload.h"

namespace
{
constexpr double seconds = 1;

struct Named {
    char name[120];
};

struct Body : Named {
    double position, speed;
    char notes[120];
};

void wide_vector()
{
    std::vector<Body> subject(200000);
    SPEND (seconds)
        for (Body &body : subject)
            body.position += body.speed;
}

void nested_vectors()
{
    std::vector<std::vector<double>> subject(2500, std::vector<double>(2500));
    SPEND (seconds)
        for (size_t column = 0; column < 500; column++)
            for (size_t row = 0; row < subject.size(); row++)
                subject[row][column] += 1;
}

void large_map()
{
    std::map<long, long> subject;
    for (long key = 0; key < 3000000; key++)
        subject.emplace_hint(subject.end(), key, key);
    uint64_t state = 1;
    SPEND (2 * seconds)
        for (int i = 0; i < 1000; i++)
            USE(subject.find(static_cast<long>(xorshift(&state) % 3000000))->second);
}

void shuffled_pointers()
{
    struct Item {
        long weight[8];
    };
    std::vector<std::unique_ptr<Item>> items(3000000);
    for (auto &subject : items)
        subject = std::make_unique<Item>();
    std::shuffle(items.begin(), items.end(), std::mt19937());
    SPEND (seconds)
        for (const auto &item : items)
            USE(item->weight[0]++);
}

void growing_vector()
{
    SPEND (seconds) {
        for (int round = 0; round < 1000; round++) {
            std::vector<int> subject;
            for (int i = 0; i < 20; i++)
                subject.push_back(i); // NOLINT(performance-inefficient-vector-operation): the fault
            USE(subject.data());
        }
    }
}

void binary_search()
{
    std::vector<uint64_t> subject(1 << 24);
    std::iota(subject.begin(), subject.end(), 0);
    uint64_t state = 1;
    SPEND (seconds / 2)
        for (int i = 0; i < 1000; i++)
            USE(*std::lower_bound(subject.begin(), subject.end(), xorshift(&state) >> 40));
}

void sorting()
{
    std::vector<uint64_t> subject(4000000);
    uint64_t state = 1;
    SPEND (seconds) {
        std::generate(subject.begin(), subject.end(), [&] { return xorshift(&state); });
        std::sort(subject.begin(), subject.end());
    }
}
} // namespace

int main(int, char **argv)
{
    const std::map<std::string, void (*)()> programs = {
        {"wide_vector", wide_vector},       {"nested_vectors", nested_vectors},
        {"large_map", large_map},           {"shuffled_pointers", shuffled_pointers},
        {"growing_vector", growing_vector}, {"sorting", sorting},
        {"binary_search", binary_search}};
    programs.at(argv[1])();
}
