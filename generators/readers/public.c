/* The layouts of the public collections. The lines' shapes tell them apart, and every line is held
 * to its layout's shape, so that none is ever read as another.
 *
 *     plain         kplib         capacity last   Jooken           Pisinger (several to a file)
 *     n capacity    n             n               n                name/n N/c C/z OPT/time T
 *     profit size   capacity      profit size     id profit size   id,profit,size,x
 *                   profit size   capacity        capacity         -----
 */
#include "header.h"

#include <string.h>

enum {
    KEPT_WORDS = 4,
    WORD_BYTES = 80
};

typedef struct text_line {
    const char *start, *end;
    size_t number;
    size_t count; /* of words; 0 at the end of the file */
    char words[KEPT_WORDS][WORD_BYTES];
} text_line;

typedef struct line_reader {
    document *file;
    const char *separators;
    const char *layout; /* for messages */
    text_line line;
    GError **error;
} line_reader;

static const char blanks[] = " \t";
/* Pisinger's files end in .csv, so they come back from spreadsheets. */
static const char cell_separators[] = " \t,;\"";

static void split_line(text_line *line, const char *separators) {
    line->count = 0;
    memset(line->words, 0, sizeof line->words);
    for (const char *at = line->start; (at += strspn(at, separators)) < line->end; line->count++) {
        const char *word = at;
        while (at < line->end && !strchr(separators, *at)) {
            at++;
        }
        if (line->count < KEPT_WORDS) {
            char *kept = line->words[line->count];
            memcpy(kept, word, (size_t)MIN(at - word, WORD_BYTES - 1));
            /* A word that was cut must not pass for a number. */
            kept[WORD_BYTES - 2] = at - word < WORD_BYTES - 1 ? '\0' : '~';
        }
    }
}

/* Moves to the next line that is neither blank nor a comment. */
static void advance(line_reader *reader) {
    text_line *line = &reader->line;
    const char *at = line->end ? line->end : reader->file->text;
    while (*at && (*at == '\n' || *at == '#' || strchr(reader->separators, *at))) {
        line->number += *at == '\n';
        at = *at == '#' ? strchrnul(at, '\n') : at + 1;
    }
    line->start = at;
    line->end = strchrnul(at, '\n');
    split_line(line, reader->separators);
}

static line_reader start_reading(document *file, const char *separators, GError **error) {
    line_reader reader = {file, separators, NULL, {.number = 1}, error};
    advance(&reader);
    return reader;
}

static bool fail_expected(const line_reader *reader, const char *expected) {
    const text_line *line = &reader->line;
    if (line->count == 0) {
        return fail_at(reader->file, line->number, reader->error,
                       "the file ends where %s expects %s; is it cut short, or its count of items "
                       "too high?",
                       reader->layout, expected);
    }
    return fail_at(reader->file, line->number, reader->error, "%s expects %s, not '%.*s'",
                   reader->layout, expected, (int)MIN(line->end - line->start, 60), line->start);
}

static bool word_is_size(const line_reader *reader, size_t word, number *size) {
    return number_parse(reader->line.words[word], size) && size->real >= 0;
}

static bool word_is_whole(const line_reader *reader, size_t word, int64_t least, int64_t most) {
    number value;
    return number_parse(reader->line.words[word], &value) && value.is_whole &&
           value.whole >= least && value.whole <= most;
}

/* Starts an instance with as many items as the word says. NULL on error. */
static instance *read_count(line_reader *reader, size_t word, const char *name) {
    number count;
    if (!word_is_size(reader, word, &count) || !count.is_whole) {
        fail_expected(reader, "a whole number of items");
        return NULL;
    }
    instance *target =
        document_add(reader->file, name, (size_t)count.whole, reader->line.number, reader->error);
    if (target) {
        target->unscaled = true;
    }
    return target;
}

/* The capacity is the last of the line's `words`. */
static bool read_capacity(line_reader *reader, size_t words, instance *target) {
    number capacity;
    if (reader->line.count != words || !word_is_size(reader, words - 1, &capacity)) {
        return fail_expected(reader, "a capacity from 0 up");
    }
    instance_set_budget(target, capacity);
    advance(reader);
    return true;
}

/* 'w' for a word that means the weight, 'p' for the profit, '.' for any other, and 0 for one that
 * may stand between the two. */
static char meaning_of(const char *word) {
    static const char *const weights[] = {"w", "wi", "wt", "cost", NULL};
    static const char *const profits[] = {"p", "pi", "v", "vi", "val", "price", "benefit", NULL};
    static const char *const links[] = {"",  "and",   "then",   "its",    "the", "item", "i",
                                        "j", "first", "second", "column", "col", "is",   NULL};
    column_role role = column_role_of_word(word);
    if (role == COLUMN_MEMORY || role == COLUMN_BYTES || g_strv_contains(weights, word)) {
        return 'w';
    }
    if (role == COLUMN_RUNTIME || g_strv_contains(profits, word)) {
        return 'p';
    }
    return g_strv_contains(links, word) || quantity_unit_find(word) ? '\0' : '.';
}

/* Swapped columns have the right shape, so only the title or a comment can tell. The last pair of
 * neighbouring words counts. */
static bool check_order(const line_reader *reader) {
    const char *text = reader->file->text;
    const char *end = text + MIN(reader->line.start - text, MAX_ROW_BYTES / 100);
    const char *weight_first = NULL;
    char before = '.';
    for (const char *at = text, *word = text; at < end; word = ++at) {
        while (g_ascii_isalpha(*at)) {
            at++;
        }
        g_autofree char *lower = g_ascii_strdown(word, at - word);
        char meaning = meaning_of(lower);
        if (meaning && meaning != '.' && before != '.' && meaning != before) {
            weight_first = before == 'w' ? word : NULL;
        }
        before = (char)(*at == '\n' ? '.' : meaning ? meaning : before);
    }
    return !weight_first ||
           fail_at(reader->file, 1 + count_newlines(text, weight_first), reader->error,
                   "this puts the weight before the profit, but %s has the order 'profit weight'; "
                   "swap the columns if they are so, and correct this line",
                   reader->layout);
}

/* Rows of 2 words are `profit weight`; 3 have an id before, and 4 also a 0 or 1 after. */
static bool read_items(line_reader *reader, size_t words, instance *target) {
    static const char *const shapes[] = {
        [2] = "profit weight", [3] = "id profit weight", [4] = "id,profit,weight,x"};
    size_t first = words > 2;
    if (words < 4 && !check_order(reader)) {
        return false;
    }
    target->layout = reader->layout;
    instance_name_column(target, "memory", first ? "column 3" : "column 2");
    instance_name_column(target, "runtime", first ? "column 2" : "column 1");
    int64_t first_id = !word_is_whole(reader, 0, 0, 0);
    __int128 marked_weight = 0;
    __int128 marked_value = 0;
    for (size_t i = 0; i < target->count; i++, advance(reader)) {
        int64_t id = first_id + (int64_t)i;
        number profit, weight;
        const char *rule = NULL;
        if (reader->line.count != words || !number_parse(reader->line.words[first], &profit) ||
            (words == 4 && !word_is_whole(reader, 3, 0, 1))) {
            rule = "";
        } else if (!word_is_size(reader, first + 1, &weight)) {
            rule = " with a weight from 0 up";
        } else if (first && !word_is_whole(reader, 0, id, id)) {
            rule = " with ids that count up from 0 or 1";
        } else {
            instance_set_item(target, i, weight, profit);
            if (words == 4 && weight.is_whole && profit.is_whole &&
                word_is_whole(reader, 3, 1, 1)) {
                marked_weight += weight.whole;
                marked_value += profit.whole;
            }
            continue;
        }
        g_autofree char *expected =
            g_strdup_printf("row %zu of %zu, '%s'%s", i + 1, target->count, shapes[words], rule);
        return fail_expected(reader, expected);
    }
    target->optimum.has_set =
        marked_value == target->optimum.value && marked_weight <= target->whole_budget;
    return true;
}

/* A row that marks each item with 0 or 1 may come last. */
static bool read_end(line_reader *reader, const instance *target) {
    const text_line *line = &reader->line;
    size_t marks = 0;
    for (const char *at = line->start; at < line->end; at++) {
        marks += !strchr(blanks, *at);
    }
    if (line->count == target->count && marks == target->count &&
        line->start + strspn(line->start, "01 \t") == line->end) {
        advance(reader);
    }
    g_autofree char *expected = g_strdup_printf("no more than its %zu items", target->count);
    return line->count == 0 || fail_expected(reader, expected);
}

static bool read_plain(line_reader *reader) {
    reader->layout = "the plain layout ('n capacity', then rows)";
    instance *target = read_count(reader, 0, NULL);
    return target && read_capacity(reader, 2, target) && read_items(reader, 2, target) &&
           read_end(reader, target);
}

/* The second line tells which layout it is. */
static bool read_count_first(line_reader *reader) {
    reader->layout = "a file that starts with one number";
    instance *target = read_count(reader, 0, NULL);
    if (!target) {
        return false;
    }
    advance(reader);
    size_t words = reader->line.count;
    if (words == 1) {
        reader->layout = "the kplib layout (n, capacity, then rows)";
        return read_capacity(reader, 1, target) && read_items(reader, 2, target) &&
               read_end(reader, target);
    }
    if (words == 3 && !word_is_whole(reader, 0, 0, 1)) {
        return fail_at(
            reader->file, reader->line.number, reader->error,
            "three numbers here must be 'id profit weight', with an id of 0 or 1. If they "
            "are OR-Library's 'n constraints optimum', that layout is not read; write 'n "
            "capacity' and then rows of 'profit weight'");
    }
    if (words != 2 && words != 3) {
        return fail_expected(reader, "the capacity, 'profit weight' or 'id profit weight' next");
    }
    reader->layout = words == 2 ? "the layout with the capacity last (n, rows, then the capacity)"
                                : "Jooken's layout (n, rows, then the capacity)";
    return read_items(reader, words, target) && read_capacity(reader, 1, target) &&
           read_end(reader, target);
}

static bool has_label(const line_reader *reader, const char *label) {
    return reader->line.count == 2 && g_ascii_strcasecmp(reader->line.words[0], label) == 0;
}

/* Skips a title and stops at "n N". Returns the line before it, which is the name. */
static char *find_block(line_reader *reader) {
    text_line name = {.start = "", .end = NULL};
    number ignored;
    for (int skipped = 0;
         skipped < MAX_TITLE_LINES && reader->line.count > 0 && !has_label(reader, "n") &&
         !(reader->line.count > 1 && number_parse(reader->line.words[0], &ignored));
         skipped++) {
        name = reader->line;
        advance(reader);
    }
    size_t length = name.end ? (size_t)MIN(name.end - name.start, 200) : 0;
    return g_strstrip(g_strdelimit(g_strndup(name.start, length), cell_separators, ' '));
}

static bool read_block(line_reader *reader) {
    text_line first = reader->line;
    g_autofree char *name = find_block(reader);
    if (!has_label(reader, "n")) {
        reader->line = first;
        return fail_expected(reader, "a name and 'n ITEMS', or no more rows");
    }
    instance *target = read_count(reader, 1, name);
    if (!target) {
        return false;
    }
    advance(reader);
    if (!has_label(reader, "c")) {
        return fail_expected(reader, "'c CAPACITY'");
    }
    if (!read_capacity(reader, 2, target)) {
        return false;
    }
    while (has_label(reader, "z") || g_ascii_strcasecmp(reader->line.words[0], "time") == 0) {
        /* Generators write 0 until the instance is solved. */
        number stated;
        if (has_label(reader, "z") && word_is_size(reader, 1, &stated) && stated.is_whole &&
            stated.whole > 0) {
            target->optimum.value = stated.whole;
        }
        advance(reader);
    }
    if (!read_items(reader, 4, target)) {
        return false;
    }
    if (g_str_has_prefix(reader->line.words[0], "--")) {
        advance(reader);
    }
    return true;
}

static bool is_pisinger(document *file) {
    line_reader reader = start_reading(file, cell_separators, NULL);
    g_free(find_block(&reader));
    return has_label(&reader, "n") && word_is_whole(&reader, 1, INT64_MIN, INT64_MAX);
}

/* Skips a title. One with a word over each number is rather a table's header. */
static bool find_numbers(line_reader *reader) {
    size_t title_words = 0;
    number ignored;
    for (int skipped = 0; skipped < MAX_TITLE_LINES && reader->line.count > 0; skipped++) {
        const text_line *line = &reader->line;
        if (number_parse(line->words[0], &ignored)) {
            return line->count == 1 || (line->count == 2 && title_words != 2);
        }
        if (g_ascii_isdigit(line->words[0][0])) {
            return false;
        }
        title_words = line->count;
        advance(reader);
    }
    return false;
}

/* Whether the first two numbers are the capacity and then the number of rows. */
static bool has_capacity_first(line_reader reader) {
    size_t word = reader.line.count == 2;
    if (!word) {
        advance(&reader);
    }
    number count;
    if (reader.line.count != word + 1 || !word_is_size(&reader, word, &count)) {
        return false;
    }
    int64_t rows = 0;
    for (advance(&reader); reader.line.count == 2 && rows <= MAX_ITEMS; advance(&reader)) {
        rows++;
    }
    return count.is_whole && count.whole == rows && rows > 0;
}

bool is_public(document *file) {
    line_reader reader = start_reading(file, blanks, NULL);
    return is_pisinger(file) || find_numbers(&reader);
}

bool read_public(document *file, GError **error) {
    if (is_pisinger(file)) {
        line_reader reader = start_reading(file, cell_separators, error);
        reader.layout = "Pisinger's layout";
        while (reader.line.count > 0) {
            if (!read_block(&reader)) {
                return false;
            }
        }
        return true;
    }
    line_reader reader = start_reading(file, blanks, error);
    find_numbers(&reader);
    line_reader start = reader;
    if (reader.line.count == 2 ? read_plain(&reader) : read_count_first(&reader)) {
        return true;
    }
    bool same_twice = strcmp(start.line.words[0], start.line.words[1]) == 0;
    if (!same_twice && has_capacity_first(start)) {
        g_clear_error(error);
        fail_at(file, start.line.number, error,
                "the capacity seems to come before the number of items; the order is 'n capacity', "
                "and then rows of 'profit weight'");
    }
    return false;
}
