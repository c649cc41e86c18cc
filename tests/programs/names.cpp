// Functions whose names are easy to confuse.
#include <string>

#define KEEP __attribute__((noinline))

static volatile int sink;

namespace sim
{
struct Grid {
    KEEP Grid()
    {
        sink = 1;
    }
    KEEP int cells() const
    {
        return sink + 2;
    }
    KEEP bool operator<(const Grid &) const
    {
        return sink == 3;
    }
    KEEP int operator*(int factor) const
    {
        return sink * factor;
    }
};

template <typename Task> KEEP void apply(Task task)
{
    task();
}

KEEP int solve(int steps)
{
    struct Local {
        KEEP static void tidy()
        {
            sink = 4;
        }
    };
    apply([steps]() KEEP { sink = steps; });
    Local::tidy();
    return sink;
}

KEEP int solve(double steps)
{
    return sink + static_cast<int>(steps);
}

template <typename Number> KEEP Number twice(Number value)
{
    return value + value + sink;
}

KEEP std::string label()
{
    return sink ? "on" : "off";
}
} // namespace sim

KEEP int resolve(int steps)
{
    return sink - steps;
}

KEEP int parse(const char *text)
{
    return sink + *text;
}

KEEP int parse(const char *text, int base)
{
    return sink + *text + base;
}

KEEP int measure(const std::string &text)
{
    return sink + static_cast<int>(text.size());
}

namespace
{
KEEP int hidden(int value)
{
    return sink ^ value;
}
} // namespace

int main(int count, char **words)
{
    sim::Grid grid;
    sink = grid.cells() + (grid < sim::Grid()) + grid * count;
    sink = sim::solve(count) + sim::solve(count * 1.5) + resolve(count) + hidden(count);
    sink = sim::twice(count) + static_cast<int>(sim::twice(count * 2L));
    sink = measure(sim::label()) + parse(words[0]) + parse(words[0], count);
}
