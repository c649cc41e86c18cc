/* `cgctl __complete WORD...`, which the scripts in shell/ call with the words after "cgctl". The
 * last is the one being typed, and may be empty.
 *
 * The first line says what the shell offers when there is no candidate: "nothing", "files",
 * "directories", or "command N" when another command starts at word N, counted from 1. Each
 * further line is a candidate for the whole word, a tab and a description. */
#pragma once

void complete(int count, char **words);
