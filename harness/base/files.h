/* Naming and saving files. All but the journal, which only grows, are written by file_write(). */
#pragma once

#include "generators/error.h"

#include <stdio.h>

typedef void file_printer(FILE *out, const void *subject);

/* Makes the folder if need be, and checks that files can be put in it. */
bool folder_make_writable(const char *folder, GError **error);

/* Replaces the file whole or not at all, making its folder if need be. An interrupt waits for it.
 */
bool file_write(const char *path, file_printer *print, const void *subject, GError **error);
bool file_write_bytes(const char *path, const char *bytes, size_t length, GError **error);
/* The same for FOLDER/NAME.EXTENSION. */
bool file_print(const char *folder, const char *name, const char *extension, file_printer *print,
                const void *subject, GError **error);
/* The same, with text that is at hand. */
bool file_save(const char *folder, const char *name, const char *extension, const char *text,
               GError **error);

/* A safe file name for anything with a name, such as "2-torch-dp". The number makes it unique. */
char *file_stem(size_t number, const char *name);
