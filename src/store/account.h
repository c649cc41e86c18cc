/* The rules by which pieces become dumps. These functions change only the ledger. */
#pragma once

#include "store/ledger.h"

/* One process's place in the ledger. */
struct account {
    json_t *ledger, *image, *process;
    const char *shared, *image_name;
    pid_t pid;
};

/* Makes the account of a process that is new, from the state of its parent. */
struct account account_open(json_t *ledger, const char *shared, const char *image, pid_t pid);

void account_launch(struct account *account, bool on);
void account_switch(struct account *account, bool on);
void account_zero(struct account *account);
/* `files` are the pieces of one dump of Callgrind's, one for each thread that it keeps apart.
 * The account is closed after a process's last. */
void account_take(struct account *account, const json_t *files);
void account_exec(struct account *account, const char *next_image);
/* For a process that has gone without a last dump. */
void account_abandon(struct account *account);
/* Joins the pending pieces when there are many, so that the spool stays small. */
void account_tidy(struct account *account);
