// The user's types lie deep inside the library's.
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "workload.h"

namespace shop
{
struct Session {
    long hits, id;
};
struct Invoice {
    double total;
};
} // namespace shop

int main()
{
    std::map<int, std::shared_ptr<shop::Session>> sessions;
    std::unordered_map<std::string, shop::Invoice> invoices;
    for (int i = 0; i < 1000; i++) {
        sessions[i] = std::make_shared<shop::Session>();
        invoices[std::to_string(i)].total++;
    }
    SPEND (0.1)
        for (auto &entry : sessions)
            entry.second->hits++;
}
