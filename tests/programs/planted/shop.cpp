// An order book on the standard library. Each -DNAME below plants one change, as in codec.c.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#define KEEP __attribute__((noinline))

namespace shop
{
volatile unsigned sink;

struct Item {
    std::string name;
    unsigned price;
};
using Items = std::vector<Item>;

KEEP Items stock()
{
    Items items;
    for (unsigned i = 0; i < 600; i++) {
        items.push_back({"an item with a long name " + std::to_string(i * 7919 % 600), i % 97});
#ifdef REALLOCATES
        if (i % 8 == 0)
            items.shrink_to_fit();
#endif
    }
    return items;
}

KEEP bool cheaper(const Item &a, const Item &b)
{
#ifdef SLOWER_COMPARISON
    for (unsigned i = 0; i < 25; i++)
        sink += i;
#endif
    return a.price < b.price;
}

KEEP void rank(Items &items)
{
    std::sort(items.begin(), items.end(), cheaper);
}

KEEP unsigned revenue(const Items &items)
{
    unsigned sum = 0;
    for (const Item &item : items) {
#ifdef COPIES
        Items copies(3, item);
        sum += copies.back().price;
#else
        sum += item.price;
#endif
    }
    return sum;
}

KEEP unsigned look_up(const Items &items)
{
    std::map<std::string, unsigned> prices;
    for (const Item &item : items) {
#ifdef MORE_LOOKUPS
        sink += prices[item.name];
#endif
        prices[item.name] = item.price;
    }
    return prices.size();
}

class Offer
{
    std::vector<std::unique_ptr<Offer>> parts;
    friend std::unique_ptr<Offer> bundle(int depth);

  public:
    virtual ~Offer() = default;
    KEEP virtual unsigned discount() const
    {
        unsigned sum = 1;
#ifdef SLOWER_VIRTUAL
        for (unsigned i = 0; i < 200; i++)
            sink += i;
#endif
        std::function<void(const std::unique_ptr<Offer> &)> add = [&](const auto &part) {
            sum += part->discount();
        };
        std::for_each(parts.begin(), parts.end(), add);
        return sum;
    }
};

KEEP std::unique_ptr<Offer> bundle(int depth)
{
    auto offer = std::make_unique<Offer>();
    for (int i = 0; depth > 0 && i < 3; i++)
        offer->parts.push_back(bundle(depth - 1));
    return offer;
}

KEEP void each_day(const std::function<void(unsigned)> &action)
{
    for (unsigned day = 0; day < 1000; day++)
        action(day);
}

KEEP void audit()
{
    each_day([](unsigned day) {
#ifdef SLOWER_LAMBDA
        for (unsigned i = 0; i < 25; i++)
            sink += i;
#endif
        sink += day;
    });
}
} // namespace shop

int main()
{
    shop::Items items = shop::stock();
    shop::rank(items);
    shop::audit();
    shop::sink = shop::revenue(items) + shop::look_up(items) + shop::bundle(5)->discount();
}
