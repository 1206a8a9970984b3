#include "json_stream.h"

#include <glib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define LEAST_OPENING 100 /* bytes; a shorter one saves too little */

typedef struct cursor {
    char *at, *end; /* a NUL follows the end */
    json_entry_taker *take;
    void *context;
} cursor;

static bool skip(cursor *text, char mark) {
    text->at += strspn(text->at, SPACES);
    bool found = *text->at == mark;
    text->at += found && mark;
    return found;
}

static json_t *next_value(cursor *text) {
    json_error_t place;
    json_t *value = json_loadb(text->at, (size_t)(text->end - text->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place);
    text->at += value ? place.position : 0;
    return value;
}

/* Neighbours in a list often start with the same members, as the samples of one benchmark do. Those
 * are parsed once. */
typedef struct opening {
    const char *text;
    size_t length;   /* up to the comma after its last member */
    json_t *members; /* NULL if there is none */
} opening;

static void opening_clear(opening *shared) {
    json_decref(shared->members);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(opening, opening_clear)

/* If the text up to a comma is an object once it is closed, that comma is between two members. */
static opening opening_of(const char *earlier, char *later) {
    size_t length = 0;
    for (size_t i = 0; earlier + i < later && earlier[i] == later[i]; i++) {
        length = later[i] == ',' ? i : length;
    }
    if (length < LEAST_OPENING) {
        return (opening){0};
    }
    later[length] = '}';
    opening found = {later, length, json_loadb(later, length + 1, 0, NULL)};
    later[length] = ',';
    return found;
}

/* The members after the opening. If there are none, it is NULL and the cursor stays. */
static json_t *next_ending(cursor *text, size_t opening_length) {
    cursor rest = *text;
    rest.at += opening_length;
    *rest.at = '{';
    json_auto_t *ending = next_value(&rest);
    text->at[opening_length] = ',';
    text->at = json_object_size(ending) ? rest.at : text->at;
    return json_object_size(ending) ? json_incref(ending) : NULL;
}

static json_t *next_entry(cursor *text, const char *earlier, opening *shared) {
    if (!shared->members || strncmp(text->at, shared->text, shared->length + 1) != 0) {
        opening_clear(shared);
        *shared = opening_of(earlier, text->at);
    }
    json_t *entry = shared->members ? next_ending(text, shared->length) : NULL;
    json_object_update_missing(entry, shared->members);
    return entry ? entry : next_value(text);
}

/* After its opening bracket. */
static json_t *next_list(cursor *text, const json_t *so_far, const char *key) {
    json_auto_t *kept = json_array();
    if (skip(text, ']')) {
        return json_incref(kept);
    }
    g_auto(opening) shared = {0};
    const char *earlier = text->at;
    do {
        text->at += strspn(text->at, SPACES);
        const char *start = text->at;
        json_auto_t *entry = next_entry(text, earlier, &shared);
        earlier = start;
        if (!entry) {
            return NULL;
        }
        if (!text->take(text->context, so_far, key, entry)) {
            json_array_append(kept, entry);
        }
    } while (skip(text, ','));
    return skip(text, ']') ? json_incref(kept) : NULL;
}

static bool next_member(cursor *text, json_t *object) {
    json_auto_t *name = next_value(text);
    const char *key = json_string_value(name);
    return key && skip(text, ':') &&
           json_object_set_new(
               object, key, skip(text, '[') ? next_list(text, object, key) : next_value(text)) == 0;
}

json_t *json_stream_object(char *text, size_t length, json_entry_taker *take, void *context) {
    cursor rest = {text, text + length, take, context};
    json_auto_t *object = json_object();
    bool valid = skip(&rest, '{');
    if (valid && !skip(&rest, '}')) {
        do {
            valid = next_member(&rest, object);
        } while (valid && skip(&rest, ','));
        valid = valid && skip(&rest, '}');
    }
    return valid && skip(&rest, '\0') && rest.at == rest.end ? json_incref(object) : NULL;
}
