// Each marked line says what its block must be called, and a word of its type.
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "workload.h"

static volatile size_t count = 1000;

struct Point {
    double x, y;
};

struct Shape {
    virtual ~Shape() = default;
    long id = 0;
};

struct Circle : Shape {
    double radius = 1;
};

struct Square : Shape {
    NOINLINE Square() : side(2)
    {
    }
    double side;
};

template <class T> struct Counting {
    using value_type = T;
    NOINLINE T *allocate(size_t n)
    {
        return static_cast<T *>(malloc(n * sizeof(T) + count));
    }
    void deallocate(T *block, size_t)
    {
        free(block);
    }
};

class Domain
{
  public:
    Domain() : m_mass(count) // @ Domain::m_mass float
    {
        m_raw = new Point[count]; // @ Domain::m_raw Point
    }
    NOINLINE void build()
    {
        m_x.resize(count);                    // @ Domain::m_x double
        m_y.resize(count);                    // @ Domain::m_y double
        m_centre = std::make_unique<Point>(); // @ Domain::m_centre Point
        for (size_t i = 0; i < count; i++)
            m_ids.push_back((int)i); // @ Domain::m_ids int
    }

  private:
    std::vector<float> m_mass;
    std::vector<double> m_x, m_y;
    std::vector<int> m_ids;
    std::unique_ptr<Point> m_centre;
    Point *m_raw;
};

namespace cache
{
std::vector<Point> points;
}

static NOINLINE void append_to(std::vector<long> &out)
{
    out.push_back((long)count);
}

static NOINLINE void containers()
{
    std::map<int, Point> by_key;
    std::unordered_map<long, Point> hashed;
    std::list<Point> queue;
    std::deque<Point> ends; // @ ends Point
    std::string text;
    std::vector<std::vector<short>> rows(count); // @ rows vector
    for (size_t i = 0; i < count; i++) {
        by_key[(int)i].x = 1;    // @ by_key Point
        hashed[(long)i].y = 2;   // @ hashed Point
        queue.push_back({1, 2}); // @ queue Point
        text += "a few words";   // @ text char
        rows[i].resize(count);   // @ rows[] short
    }
    USE(&by_key);
    USE(&hashed);
    USE(&queue);
    USE(&ends);
    USE(text.data());
    USE(rows.data());
}

static NOINLINE size_t length_of(const std::vector<int> &items)
{
    USE(items.data());
    return items.size();
}

static NOINLINE std::vector<int> zeroes()
{
    return std::vector<int>(count);
}

static NOINLINE void temporaries()
{
    std::vector<int> copy(length_of(std::vector<int>(count))); // @ copy,temporaries int
    std::vector<int> built = zeroes();                         // @ built int
    std::string whole(count, 'a');                             // @ whole char
    std::string part = whole.substr(5);                        // @ part char
    USE(&copy);
    USE(&built);
    USE(&part);
}

int main()
{
    std::vector<Point> path(count);                  // @ path Point
    std::vector<int, Counting<int>> counted(count);  // @ counted int
    auto weights = std::make_unique<float[]>(count); // @ weights float
    auto shared = std::make_shared<Point>();         // @ shared Point
    std::unique_ptr<Point> single(new Point);        // @ single Point
    Shape *circle = new Circle;                      // @ circle Circle
    Shape *square = new Square;                      // @ square Square
    cache::points.resize(count);                     // @ cache::points Point
    std::vector<long> gathered;
    append_to(gathered); // @ gathered long
    Domain domain;
    domain.build();
    containers();
    temporaries();
    USE(path.data());
    USE(counted.data());
    USE(weights.get());
    USE(shared.get());
    USE(single.get());
    USE(circle);
    USE(square);
    USE(&domain);
}
