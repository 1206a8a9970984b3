/* Instance JSON, and PyTorch's min_cut_information, which has the same things under other keys. */
#include "json.h"

#include <string.h>

typedef struct json_keys {
    const char *layout, *memory, *runtime, *budget, *bytes, *names;
} json_keys;

static const json_keys layouts[] = {
    {"instance JSON", "memory", "runtime", "max_memory", "bytes", "names"},
    /* As dp_knapsack's callers spell it. */
    {"instance JSON", "memory", "runtimes", "max_memory", "bytes", "names"},
    {"PyTorch's min_cut_information", "Knapsack Input Memories", "Knapsack Input Runtimes",
     "Memory Budget", "Absolute Memories", "Recomputable Banned Nodes Order"},
};

typedef struct json_reader {
    document *file;
    const json_t *root;
    size_t line; /* where `root` starts; jansson keeps no place for its values */
    GError **error;
} json_reader;

typedef struct json_size {
    size_t depth, values, containers;
    size_t entries[MAX_JSON_DEPTH + 2]; /* of each array or object that is open */
} json_size;

/* Counts one character outside strings. Returns the limit that it exceeds, with `what`, or 0. */
static int count_token(json_size *size, char token, const char **what) {
    if (token == '[' || token == '{') {
        size->entries[++size->depth] = 1;
        size->containers++;
    } else if (token == ',') {
        size->entries[size->depth]++;
        size->values++;
    } else if (token == ':') {
        size->values += 3; /* a key takes about as much memory as three numbers */
    } else {
        return 0;
    }
    const struct {
        size_t count;
        int limit;
        const char *what;
    } limits[] = {{size->depth, MAX_JSON_DEPTH, "levels of nesting"},
                  {size->entries[size->depth], MAX_ITEMS, "items"},
                  {size->values, MAX_JSON_VALUES, "values"},
                  {size->containers, MAX_JSON_CONTAINERS, "arrays and objects"}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].count > (size_t)limits[i].limit) {
            *what = limits[i].what;
            return limits[i].limit;
        }
    }
    return 0;
}

/* jansson takes many times its input's size, so the limits are checked before it runs. */
static bool check_limits(const document *file, json_cursor cursor, GError **error) {
    json_size size = {0};
    bool in_string = false;
    for (const char *at = cursor.at; at < cursor.end; at++) {
        cursor.line += *at == '\n';
        in_string ^= *at == '"';
        if (in_string) {
            at += *at == '\\';
            continue;
        }
        if ((*at == ']' || *at == '}') && size.depth-- <= 1) {
            break;
        }
        const char *what = NULL;
        int limit = count_token(&size, *at, &what);
        if (limit) {
            return fail_at(file, cursor.line, error, "more %s than the limit of %d", what, limit);
        }
    }
    return true;
}

static const char *syntax_hint(const json_error_t *fault) {
    if (strstr(fault->text, "'NaN'") || strstr(fault->text, "'Infinity'")) {
        return "; every size and runtime must be a finite number";
    }
    switch (json_error_code(fault)) {
    case json_error_numeric_overflow:
        return "; whole numbers must fit 64 bits, and others a double";
    case json_error_premature_end_of_input:
        return "; the file seems cut short";
    case json_error_invalid_utf8:
        return "; save the file as UTF-8";
    case json_error_invalid_syntax:
        return "; JSON allows no comments, single quotes or trailing commas";
    default:
        return "";
    }
}

json_t *json_next(const document *file, json_cursor *cursor, GError **error) {
    if (!check_limits(file, *cursor, error)) {
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loadb(cursor->at, (size_t)(cursor->end - cursor->at),
                              JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK, &fault);
    if (!root) {
        fail_at(file, cursor->line + (size_t)MAX(fault.line, 1) - 1, error,
                "bad JSON at column %d: %s%s", fault.column, fault.text, syntax_hint(&fault));
        return NULL;
    }
    cursor->line += count_newlines(cursor->at, cursor->at + fault.position);
    cursor->at += fault.position;
    return root;
}

/* A null is as good as a missing key. */
static const json_t *member(const json_reader *reader, const char *key) {
    const json_t *value = json_object_get(reader->root, key);
    return json_is_null(value) ? NULL : value;
}

typedef enum number_kind {
    ANY_NUMBER,
    SIZE,
    BYTE_COUNT
} number_kind;

/* `index` is the item, or SIZE_MAX if `key` holds one number. */
static bool get_number(const json_reader *reader, const char *key, size_t index, number_kind kind,
                       number *got) {
    const json_t *value = member(reader, key);
    value = index == SIZE_MAX ? value : json_array_get(value, index);
    *got = json_is_integer(value) ? number_from_whole(json_integer_value(value))
                                  : number_from_real(json_real_value(value));
    const char *cause = NULL;
    if (!json_is_number(value)) {
        cause = json_is_string(value) ? "text; write a number, without quotes" : "not a number";
    } else if (kind != ANY_NUMBER && got->real < 0) {
        cause = "negative; a size is at least 0";
    } else if (kind == BYTE_COUNT && !got->is_whole) {
        cause = "not a whole number of bytes";
    } else {
        return true;
    }
    g_autofree char *item =
        index == SIZE_MAX ? g_strdup("") : g_strdup_printf("item %zu of ", index);
    char shown[41] = "";
    size_t length =
        json_dumpb(value, shown, sizeof shown - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return fail_at(reader->file, reader->line, reader->error, "%s\"%s\" (%s%s) is %s", item, key,
                   shown, length < sizeof shown ? "" : "...", cause);
}

static bool check_array(const json_reader *reader, const json_keys *keys, const char *key) {
    const json_t *array = member(reader, key);
    size_t count = json_array_size(member(reader, keys->memory));
    if (array && !json_is_array(array)) {
        return fail_at(reader->file, reader->line, reader->error,
                       "\"%s\" must be an array with one entry for each item", key);
    }
    if (array && json_array_size(array) != count) {
        return fail_at(reader->file, reader->line, reader->error,
                       "\"%s\" has %zu entries but \"%s\" has %zu; their lengths must match",
                       keys->memory, count, key, json_array_size(array));
    }
    return true;
}

static bool read_items(const json_reader *reader, const json_keys *keys, instance *target) {
    const json_t *names = member(reader, keys->names);
    target->names = names ? g_new0(char *, target->count + 1) : NULL;
    target->bytes = member(reader, keys->bytes) ? g_new0(int64_t, target->count + 1) : NULL;
    target->layout = keys->layout;
    instance_name_column(target, "memory", keys->memory);
    instance_name_column(target, "runtime", keys->runtime);
    if (target->bytes) {
        instance_name_column(target, "bytes", keys->bytes);
    }
    if (names) {
        instance_name_column(target, "name", keys->names);
    }
    for (size_t i = 0; i < target->count; i++) {
        number memory = {0}, runtime = {0}, bytes = {0};
        if (!get_number(reader, keys->memory, i, SIZE, &memory) ||
            !get_number(reader, keys->runtime, i, ANY_NUMBER, &runtime) ||
            (target->bytes && !get_number(reader, keys->bytes, i, BYTE_COUNT, &bytes))) {
            return false;
        }
        instance_set_item(target, i, memory, runtime);
        if (target->bytes) {
            target->bytes[i] = bytes.whole;
        }
        if (target->names) {
            target->names[i] = g_strdup(json_string_value(json_array_get(names, i)));
            if (!target->names[i]) {
                return fail_at(reader->file, reader->line, reader->error,
                               "item %zu of \"%s\" is not text", i, keys->names);
            }
        }
    }
    return true;
}

static bool read_random(const json_reader *reader, instance *target) {
    const json_t *listed = member(reader, "random");
    bool valid = !listed || json_is_array(listed);
    target->random = listed ? g_new0(bool, target->count + 1) : NULL;
    for (size_t i = 0; listed && valid && i < json_array_size(listed); i++) {
        const json_t *entry = json_array_get(listed, i);
        number item = number_from_real(json_number_value(entry));
        valid = json_is_number(entry) && item.is_whole && (uint64_t)item.whole < target->count;
        target->random[valid ? item.whole : 0] = true;
    }
    return valid || fail_at(reader->file, reader->line, reader->error,
                            "\"random\" must list the numbers of items, from 0 and below %zu",
                            target->count);
}

static bool read_settings(const json_reader *reader, const json_keys *keys, instance *target) {
    number value;
    if (member(reader, keys->budget)) {
        if (!get_number(reader, keys->budget, SIZE_MAX, SIZE, &value)) {
            return false;
        }
        instance_set_budget(target, value);
    }
    if (member(reader, "total_bytes")) {
        if (!get_number(reader, "total_bytes", SIZE_MAX, BYTE_COUNT, &value)) {
            return false;
        }
        target->total_bytes = value.whole;
    } else if (target->bytes) {
        instance_infer_total_bytes(target);
    }
    target->source = g_strdup(json_string_value(member(reader, "source")));
    target->unscaled = json_is_true(member(reader, "unscaled"));
    return true;
}

static const json_keys *find_keys(const json_reader *reader) {
    const json_keys *found = NULL;
    const char *missing = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (!member(reader, layouts[i].memory)) {
            continue;
        }
        if (!member(reader, layouts[i].runtime)) {
            missing = missing ? missing : layouts[i].runtime;
        } else if (found) {
            fail_at(reader->file, reader->line, reader->error,
                    "both \"%s\" and \"%s\" are given; keep one", found->runtime,
                    layouts[i].runtime);
            return NULL;
        } else {
            found = &layouts[i];
        }
    }
    if (!found) {
        fail_at(reader->file, reader->line, reader->error,
                "no \"%s\" key; an instance is {\"memory\": [...], \"runtime\": [...], "
                "\"max_memory\": ...}, or PyTorch's min_cut_information",
                missing ? missing : "memory");
    }
    return found;
}

instance *json_add_instance(document *file, const json_t *root, size_t line, GError **error) {
    json_reader reader = {file, root, line, error};
    const json_keys *keys = find_keys(&reader);
    if (!keys || !check_array(&reader, keys, keys->memory) ||
        !check_array(&reader, keys, keys->runtime) || !check_array(&reader, keys, keys->bytes) ||
        !check_array(&reader, keys, keys->names)) {
        return NULL;
    }
    instance *target = document_add(file, json_string_value(member(&reader, "name")),
                                    json_array_size(member(&reader, keys->memory)), line, error);
    bool done = target && read_items(&reader, keys, target) && read_random(&reader, target) &&
                read_settings(&reader, keys, target);
    return done ? target : NULL;
}

/* Several instances may follow each other, as in JSON Lines, or be listed in an array. */
bool read_json(document *file, GError **error) {
    json_cursor cursor = {file->text, file->text + file->length, 1};
    while (true) {
        const char *start = cursor.at + strspn(cursor.at, " \t\n");
        if (start == cursor.end) {
            return true;
        }
        size_t line = cursor.line + count_newlines(cursor.at, start);
        json_auto_t *root = json_next(file, &cursor, error);
        if (!root) {
            return false;
        }
        size_t listed = json_array_size(root);
        for (size_t i = 0; i < MAX(listed, 1); i++) {
            if (!json_add_instance(file, listed ? json_array_get(root, i) : root, line, error)) {
                return false;
            }
        }
    }
}
