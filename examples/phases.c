/* A stand-in for a server: `phases REQUESTS REPLIES` does what each line of one pipe says, "sort"
 * or "search", and answers on the other. It knows nothing of Valgrind. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 20000
};

static unsigned numbers[COUNT];

static int compare(const void *left, const void *right)
{
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

static void fill(void)
{
    for (unsigned i = 0; i < COUNT; i++)
        numbers[i] = i * 7919 % 100003;
}

static void sort_numbers(void)
{
    qsort(numbers, COUNT, sizeof *numbers, compare);
}

static int contains(unsigned wanted)
{
    for (unsigned i = 0; i < COUNT && numbers[i] <= wanted; i++)
        if (numbers[i] == wanted)
            return 1;
    return 0;
}

static int search_numbers(void)
{
    int found = 0;
    for (unsigned wanted = 0; wanted < 100000; wanted += 1000)
        found += contains(wanted);
    return found;
}

int main(int count, char **words)
{
    if (count != 3 || !freopen(words[1], "r", stdin) || !freopen(words[2], "w", stdout)) {
        fputs("usage: phases REQUESTS REPLIES\n", stderr);
        return 2;
    }
    fill();
    puts("ready");
    for (char line[64]; fflush(stdout) == 0 && fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "sort\n") == 0) {
            sort_numbers();
            printf("sorted %d numbers\n", COUNT);
        } else if (strcmp(line, "search\n") == 0) {
            printf("found %d numbers\n", search_numbers());
        } else {
            puts("say sort or search");
        }
    }
    return 0;
}
