/* arrange OPTION PATTERN...: prints what triggers_arrange makes of the pairs. */
#include "symbols/triggers.h"

#include <stdio.h>

int main(int count, char **words)
{
    autotriggers triggers list = {0};
    for (int i = 1; i + 1 < count; i += 2)
        triggers_add(&list, words[i], words[i + 1]);
    autostrings strings options = {0};
    struct error error;
    if (!triggers_arrange(&list, &options, &error)) {
        puts(error.message);
        return error.status;
    }
    vec_each(option, &options)
        puts(*option);
    return 0;
}
