/* Whether a run that has ended met the functions that its options named. */
#pragma once

#include "store/run.h"

/* Fails, with the nearest names, when one was never reached. */
bool check_functions(const struct run *run, struct error *error);
bool run_counted_anything(const struct run *run);
