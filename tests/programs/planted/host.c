/* Deterministic, but does what makes counts follow the host: it reads the environment and the
 * locale, and copies between the stack and the heap with routines that care about alignment. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char text[3000];
    char *heap = malloc(sizeof text);
    size_t sum = getenv("HOST_EXTRA") ? (size_t)snprintf(text, sizeof text, "%f", 1.5) : 0;
    setlocale(LC_ALL, "");
    for (size_t length = 1; heap && length < sizeof text; length += 7) {
        memset(text, 'a', length);
        text[length] = '\0';
        memcpy(heap, text, length + 1);
        sum += strlen(text + length / 3) + (strcoll(heap, text) == 0);
    }
    free(heap);
    return sum == 0;
}
