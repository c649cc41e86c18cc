/* --help, on standard output, from the verb table. */
#pragma once

#include "cli/verb.h"

void help_overview(void);
void help_verb(const struct verb *verb);
