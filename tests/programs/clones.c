/* The symbols that optimisers make of one function, spelt out so that every compiler has them. */
static volatile int sink;

#define FUNCTION(name, symbol, value)                                                              \
    static void name(void) __asm__(symbol);                                                        \
    __attribute__((noinline, used)) static void name(void)                                         \
    {                                                                                              \
        sink = value;                                                                              \
    }

FUNCTION(plain, "work", 1)
FUNCTION(isra, "work.isra.0", 2)
FUNCTION(constprop, "work.constprop.0.isra.0", 3)
FUNCTION(part, "work.part.0", 4)
FUNCTION(cold, "work.cold", 5)
FUNCTION(cold_clone, "work.isra.0.cold", 6)
FUNCTION(go_style, "work.helper", 7)
FUNCTION(longer, "worker", 8)

int main(void)
{
    plain(), isra(), constprop(), part(), cold(), cold_clone(), go_style(), longer();
    return 0;
}
