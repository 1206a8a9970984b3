/* Naming and saving files of text. */
#pragma once

#include "generators/error.h"

#include <stdio.h>

typedef void file_printer(FILE *out, const void *subject);

/* Replaces FOLDER/NAME.EXTENSION in one step, making the folder if need be. */
bool file_print(const char *folder, const char *name, const char *extension, file_printer *print,
                const void *subject, GError **error);
/* The same, with text that is at hand. */
bool file_save(const char *folder, const char *name, const char *extension, const char *text,
               GError **error);

/* A safe file name for anything with a name, such as "2-torch-dp". The number makes it unique. */
char *file_stem(size_t number, const char *name);
