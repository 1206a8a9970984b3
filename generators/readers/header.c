/* A title is a word, a unit, or both: "size", "activations (MiB)", "time_ms". The word tells the
 * column's role. Where no column has such a word, the unit does. */
#include "header.h"

#include <string.h>

/* Of two columns in one role, the lower rank is taken. */
enum {
    RANK_BYTES = 3,
    RANK_EVERYDAY = 4, /* from here on, a word may well be in a line that is no header */
    RANK_UNIT = 5
};

static const struct {
    column_role role;
    int rank;
    const char *words[9];
} titles[] = {
    {COLUMN_MEMORY, 1, {"memory", "memories"}},
    {COLUMN_MEMORY, 2, {"weight", "weights"}},
    {COLUMN_MEMORY, RANK_EVERYDAY, {"size", "sizes", "mem"}},
    {COLUMN_RUNTIME, 1, {"runtime", "runtimes"}},
    {COLUMN_RUNTIME, 2, {"value", "values", "profit", "profits"}},
    {COLUMN_RUNTIME, RANK_EVERYDAY, {"time", "times", "duration", "latency"}},
    {COLUMN_BYTES, 1, {"bytes"}},
    {COLUMN_NAME, 1, {"name", "names"}},
    {COLUMN_NAME, RANK_EVERYDAY, {"layer", "op", "operator", "node", "module", "tensor", "item"}},
};

typedef struct title_meaning {
    column_role role;
    int rank; /* 0 if it means nothing */
    const quantity_unit *unit;
    bool bracketed;
} title_meaning;

const char *column_role_name(column_role role) {
    return (const char *[]){"memory", "runtime", "bytes", "name"}[role];
}

column_role column_role_of_unit(const quantity_unit *unit) {
    return unit->measures == DIMENSION_BYTES ? COLUMN_MEMORY : COLUMN_RUNTIME;
}

/* Leaves out what parts or stresses words. numpy.savetxt writes its header as a comment. */
static char *join_words(char *text, const char **last_word) {
    g_auto(GStrv) words = g_strsplit(g_strstrip(g_strdelimit(text, "#*`_-:.", ' ')), " ", -1);
    if (last_word) {
        *last_word = strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;
    }
    return g_strjoinv("", words);
}

/* "mb", or "inmb" from "in MB". */
static const quantity_unit *find_unit(const char *joined) {
    return quantity_unit_find(joined + strspn(joined, "/") +
                              (g_str_has_prefix(joined, "in") ? 2 : 0));
}

/* `rest` follows the word, and must be nothing or a unit: "memory_budget" is not the memory. */
static bool read_unit(const char *rest, title_meaning *meaning) {
    const quantity_unit *unit = find_unit(rest);
    meaning->unit = *rest ? unit : meaning->unit;
    if (meaning->unit && column_role_of_unit(meaning->unit) != meaning->role) {
        meaning->unit = NULL;
    }
    bool takes_unit = meaning->role == COLUMN_MEMORY || meaning->role == COLUMN_RUNTIME;
    return meaning->unit || (!*rest && (takes_unit || !meaning->bracketed));
}

static title_meaning read_title(const char *cell) {
    /* NFKC makes no-break spaces and full-width brackets plain. */
    g_autofree char *valid = g_utf8_make_valid(cell, (gssize)strnlen(cell, 100));
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *title = g_ascii_strdown(normal, -1);
    title_meaning meaning = {0};
    char *bracket = strpbrk(title, "([");
    if (bracket) {
        *bracket++ = '\0';
        bracket[strcspn(bracket, ")]")] = '\0';
        g_autofree char *unit = join_words(bracket, NULL);
        meaning.unit = find_unit(unit);
        meaning.bracketed = true;
    }
    const char *last_word = NULL;
    g_autofree char *joined = join_words(title, &last_word);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        for (const char *const *word = titles[i].words; *word; word++) {
            title_meaning found = {titles[i].role, titles[i].rank, meaning.unit, meaning.bracketed};
            /* "times" is a plural, and only "time_s" is in seconds. */
            bool is_plural = g_str_has_prefix(joined, *word) &&
                             g_str_equal(joined + strlen(*word), "s") &&
                             !g_str_equal(last_word, "s");
            if (g_str_has_prefix(joined, *word) &&
                read_unit(is_plural ? "" : joined + strlen(*word), &found)) {
                return found;
            }
        }
    }
    /* "12 MB" is a cell of some row, and "b" is any column. */
    if (!bracket && strlen(joined) > 1) {
        meaning.unit = quantity_unit_find(last_word);
    }
    if (meaning.unit && !g_ascii_isdigit(*joined)) {
        meaning.role = column_role_of_unit(meaning.unit);
        meaning.rank = RANK_UNIT;
    }
    return meaning;
}

column_role column_role_of_word(const char *word) {
    title_meaning meaning = read_title(word);
    return meaning.rank && meaning.rank < RANK_UNIT ? meaning.role : COLUMN_ROLES;
}

#define COUNTED "(items?|layers?|ops?|nodes?|blocks?|tensors?|repeats?|copy|total|max)"
#define COUNTS                                                                                     \
    "counts?|cnt|qty|quantit(y|ies|é)|cantidad|amount|anzahl|menge|stück|multipli(city|er)"
#define COPIES                                                                                     \
    "copies|repeats?|repetitions|reps|instances|occurrences|pieces|pcs|units|stock|layers"
#define NUMBER_OF "(n|nr|num|no|number|#)[\\W_]*(of)?[\\W_]*"

/* "param_count" counts something else, and "N" is a matrix's width. */
static void note_counts(const char *cell, size_t column, table_header *header) {
    static GRegex *sure, *vague;
    if (!sure) {
        sure = g_regex_new("^[*`]*((" COUNTED "[ _-]?)?(" COUNTS ")([ _-]\\w+)?|(" NUMBER_OF
                           ")?(" COPIES ")|" NUMBER_OF COUNTED ")\\W*(\\(.*)?$",
                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        vague = g_regex_new("^(n|(?i)num|number)$", G_REGEX_RAW, 0, NULL);
    }
    count_column *free_slot = header->counts;
    while (free_slot->title[0]) {
        free_slot++;
    }
    if (strlen(cell) < sizeof free_slot->title && free_slot < header->counts + MOST_COUNT_COLUMNS &&
        (g_regex_match(sure, cell, 0, NULL) || g_regex_match(vague, cell, 0, NULL))) {
        *free_slot = (count_column){column, .may_be_index = g_regex_match(vague, cell, 0, NULL)};
        g_strlcpy(free_slot->title, cell, sizeof free_slot->title);
    }
}

static void match_columns(const row_reader *rows, table_header *header) {
    title_meaning best[COLUMN_ROLES] = {0};
    bool repeated[COLUMN_ROLES] = {false};
    for (size_t column = 0; column < rows_width(rows); column++) {
        if (*rows_cell(rows, column) == '\0') {
            continue;
        }
        header->named_width = column + 1;
        note_counts(rows_cell(rows, column), column, header);
        title_meaning meaning = read_title(rows_cell(rows, column));
        column_role role = meaning.role;
        if (meaning.rank && (!best[role].rank || meaning.rank < best[role].rank)) {
            best[role] = meaning;
            header->columns[role] = column;
            repeated[role] = false;
        } else if (meaning.rank && meaning.rank == best[role].rank) {
            repeated[role] = role != COLUMN_NAME || meaning.rank < RANK_EVERYDAY;
        }
    }
    int memory_rank = best[COLUMN_MEMORY].rank;
    if (best[COLUMN_BYTES].rank) {
        best[COLUMN_BYTES].unit = quantity_unit_find("B");
        if (!memory_rank || memory_rank > RANK_BYTES) {
            header->columns[COLUMN_MEMORY] = header->columns[COLUMN_BYTES];
            best[COLUMN_MEMORY] = best[COLUMN_BYTES];
            best[COLUMN_BYTES].rank = 0;
            repeated[COLUMN_MEMORY] = false;
        }
    }
    for (column_role role = 0; role < COLUMN_ROLES; role++) {
        header->columns[role] = best[role].rank ? header->columns[role] : NO_COLUMN;
        header->units[role] = best[role].unit;
        header->unit_unknown[role] = best[role].bracketed && !best[role].unit;
        header->repeated = repeated[role] ? column_role_name(role) : header->repeated;
        header->is_sure |=
            role != COLUMN_NAME && best[role].rank && best[role].rank < RANK_EVERYDAY;
    }
}

bool header_find(const document *file, table_header *header) {
    *header = (table_header){0};
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        g_auto(row_reader) rows;
        rows_open(&rows, file, (row_place){file->text, 1}, *delimiter, false);
        row_place start = rows.next;
        while (rows.next.at - file->text < MAX_ROW_BYTES && rows_next(&rows, NULL) &&
               rows.line <= MAX_TITLE_LINES + 1) {
            table_header row = {.delimiter = *delimiter,
                                .line = rows.line,
                                .start = start,
                                .body = rows.next,
                                .width = rows_width(&rows)};
            start = rows.next;
            match_columns(&rows, &row);
            int found = (row.columns[COLUMN_MEMORY] != NO_COLUMN) +
                        (row.columns[COLUMN_RUNTIME] != NO_COLUMN);
            bool is_nearer =
                row.is_sure != header->is_sure ? row.is_sure : row.width > header->width;
            if (found == 2 || (found == 1 && is_nearer)) {
                *header = row;
            }
            if (found == 2) {
                return true;
            }
        }
    }
    return false;
}
