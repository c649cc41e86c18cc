#include "cli/gate/page.h"

bool page_write(const struct arguments *arguments, const struct study *study,
                const struct judgement *judgement, FILE *stream, struct error *error)
{
    (void)study, (void)judgement, (void)stream;
    return fail(error, STATUS_BAD_INPUT, "%s cannot write HTML yet", arguments->verb->name);
}
