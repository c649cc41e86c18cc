/* --canonical: a profile without what differs between two equal runs. */
#pragma once

#include "profile/profile.h"

/* Cuts each path of a file or object to its shortest tail that no other has, and takes directories
 * out of commands. No file can be added to the profile afterwards. */
void profile_canonicalize(struct profile *profile);
/* A new command line in which the program, and each absolute path, is only its last name. */
char *command_canonical(const char *command);
