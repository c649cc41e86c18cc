/* What `run`, `wait` and `kill` say about a run that has ended. */
#pragma once

#include "store/run.h"

/* Fails when the run is incomplete, or a function that it waited for was never reached. */
bool check_outcome(const struct run *run, struct error *error);
/* The program's end, as from waitpid. */
int run_wait_status(const struct run *run);
/* Returns a program's exit status, or dies of its signal. */
int end_like(int wait_status);
