/* Failure travels upwards as an object that gains context and is printed once, by the cli.
 * A function that can fail returns false (or NULL) and fills the caller's struct error. */
#pragma once

#include <stdbool.h>

/* The exit statuses of cgctl(1). */
enum status {
    STATUS_OK = 0,
    STATUS_OVER_LIMIT = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NO_TARGET = 3,
    STATUS_FAILED = 4,
    STATUS_OWN_FAILURE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* The message is one line of raw text; it is made safe for a terminal when it is printed. */
struct error {
    int status;
    char message[2048];
};

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

void error_set(struct error *error, int status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_set_errno(struct error *error, int status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_false(void)
{
    return false;
}

/* Each is false, for `return fail(...)`. Macros, so that compilers and analysers see that. */
#define fail(...) (error_set(__VA_ARGS__), error_false())
/* Appends ": " and the text of errno. */
#define fail_errno(...) (error_set_errno(__VA_ARGS__), error_false())
/* Puts "CONTEXT: " before the message that is already there. */
#define fail_in(...) (error_prefix(__VA_ARGS__), error_false())
