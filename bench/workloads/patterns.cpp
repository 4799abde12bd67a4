// Something for cc1plus to compile.
#include <algorithm>
#include <iostream>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>
int main(int, char **words) // NOLINT(bugprone-exception-escape): it is only compiled
{
    std::map<std::string, std::vector<int>> found;
    std::regex pattern(words[1]);
    for (std::string line; std::getline(std::cin, line);)
        if (std::regex_search(line, pattern))
            found[line].push_back(1);
    std::cout << found.size() << '\n';
}
