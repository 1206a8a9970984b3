/* Parses a JSON object whose long lists would take many times their text as one tree. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Sees each entry of the list under `key`, with the members that came before that list in `so_far`.
 * True if it has taken what it needs, and the entry is then left out of the tree. */
typedef bool json_entry_taker(void *context, const json_t *so_far, const char *key, json_t *entry);

/* NULL if the text is not one JSON object; json_loadb then says why. The text is changed
 * meanwhile, and is as it was afterwards. */
json_t *json_stream_object(char *text, size_t length, json_entry_taker *take, void *context);
