/* The shared library of codec.c. */

static __attribute__((noinline)) unsigned mix(unsigned state, unsigned byte)
{
#ifdef SLOWER_LIBRARY
    for (volatile int i = 0; i < 4; i++)
        state ^= state >> 3;
#endif
    return state * 16777619 ^ byte;
}

unsigned digest(const char *text)
{
    unsigned state = 0;
    for (int pass = 0; pass < 4; pass++)
        for (const char *at = text; *at; at++)
            state = mix(state, (unsigned char)*at);
    return state;
}
