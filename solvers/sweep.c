/* A cell reads the cell one weight below it, so a pass goes down the row. Two orders keep that
 * rule and move less memory than pass after pass does:
 *
 * - Light items go as a wave. Each follows the one before at the distance of its own weight, and
 *   finds its cells still in the cache.
 * - A heavy item goes by columns. Cut into bands one weight long, the row has columns that do not
 *   depend on each other, and the tile just read is the next one to be written.
 */
#include "sweep.h"

#include "parallel.h"

enum {
    /* A tile and the one that it reads fit in L1 for a wave, and in L2 for a column. */
    WAVE_TILE_BYTES = 16 << 10,
    COLUMN_TILE_BYTES = 128 << 10,
    /* How far a wave may stretch: a share of L3 that one core can count on. */
    WAVE_BYTES = 4 << 20,
    /* Well under a millisecond of work. */
    CLOCK_BYTES = 1 << 20,
};

static size_t blocks(size_t cells) {
    return (cells + KNAP_BLOCK - 1) / KNAP_BLOCK;
}

bool knap_goes_by_columns(size_t weight, size_t lane_bytes) {
    return weight * lane_bytes > WAVE_BYTES / 2;
}

static bool is_heavy(const knap_pass *pass, knap_lane lane) {
    return knap_goes_by_columns(pass->weight, knap_lane_bytes(lane));
}

static size_t lowest_cell(const knap_pass *pass) {
    return smaller(pass->begin, pass->fresh);
}

/* Each band's marks start at a new word, so that no two columns share one. */
static size_t mark_position(const knap_pass *pass, knap_lane lane, size_t depth) {
    if (!is_heavy(pass, lane)) {
        return depth;
    }
    return depth / pass->weight * blocks(pass->weight) * KNAP_BLOCK + depth % pass->weight;
}

size_t knap_pass_mark_words(const knap_pass *pass, knap_lane lane) {
    return blocks(mark_position(pass, lane, pass->end - pass->begin));
}

bool knap_pass_marked(const knap_pass *pass, knap_lane lane, size_t cell) {
    if (cell < pass->begin) {
        return false;
    }
    size_t position = mark_position(pass, lane, pass->end - 1 - cell);
    return pass->marks[position / KNAP_BLOCK] >> (KNAP_BLOCK - 1 - position % KNAP_BLOCK) & 1;
}

/* Does the part of a pass that lies from `begin` to `end`. */
static void run_tile(knap_sweep *sweep, const knap_pass *pass, size_t begin, size_t end) {
    size_t bytes = knap_lane_bytes(sweep->lane);
    char *row = sweep->row;
    size_t fresh = larger(begin, pass->fresh);
    if (fresh < end) {
        sweep->kernels->fill(row + fresh * bytes, end - fresh, pass->fill);
    }
    size_t live = larger(begin, pass->begin);
    if (live < end) {
        char *cells = row + live * bytes;
        const char *lighter = cells - pass->weight * bytes;
        if (pass->marks) {
            size_t word = mark_position(pass, sweep->lane, pass->end - end) / KNAP_BLOCK;
            sweep->kernels->update_marking(cells, lighter, end - live, pass->value,
                                           pass->marks + word);
        } else {
            sweep->kernels->update(cells, lighter, end - live, pass->value);
        }
    }
    sweep->unclocked_bytes += (end - begin) * bytes;
    if (sweep->unclocked_bytes >= CLOCK_BYTES) {
        sweep->unclocked_bytes = 0;
        sweep->expired |= knap_job_expired(sweep->job);
    }
}

static void run_wave(knap_sweep *sweep) {
    size_t count = sweep->waiting_count;
    size_t tile = WAVE_TILE_BYTES / knap_lane_bytes(sweep->lane);
    size_t reached[KNAP_WAVE_PASSES];
    for (size_t i = 0; i < count; i++) {
        reached[i] = sweep->waiting[i].end;
    }
    /* Passes before `leader` are done. The others may read no lower than the one ahead has come. */
    for (size_t leader = 0; leader < count && !sweep->expired;) {
        size_t limit = reached[leader] > tile ? reached[leader] - tile : 0;
        for (size_t i = leader; i < count; i++) {
            const knap_pass *pass = &sweep->waiting[i];
            if (i > leader) {
                limit = reached[i - 1] + blocks(pass->weight) * KNAP_BLOCK;
            }
            /* The leader alone may finish, which keeps every other stop on a block's edge. */
            if (i > leader && limit <= lowest_cell(pass)) {
                limit = (lowest_cell(pass) / KNAP_BLOCK + 1) * KNAP_BLOCK;
            }
            size_t stop = larger(limit, lowest_cell(pass));
            if (stop < reached[i]) {
                run_tile(sweep, pass, stop, reached[i]);
                reached[i] = stop;
            }
            if (i == leader && reached[i] == lowest_cell(pass)) {
                leader++;
            }
        }
    }
    sweep->waiting_count = 0;
    sweep->waiting_weight = 0;
}

/* Columns are counted in cells from the top of a band. */
typedef struct columns {
    knap_sweep sweep;
    const knap_pass *pass;
    size_t first, last;
} columns;

static void *run_columns(void *argument) {
    columns *part = argument;
    knap_sweep *sweep = &part->sweep;
    const knap_pass *pass = part->pass;
    size_t tile = COLUMN_TILE_BYTES / knap_lane_bytes(sweep->lane);
    size_t tiles = (part->last - part->first) / tile;
    if (sweep->threads > 1 && tiles > 1) {
        columns other = *part;
        other.sweep.threads = sweep->threads / 2;
        sweep->threads -= other.sweep.threads;
        other.first = part->last = part->first + tiles / 2 * tile;
        knap_run_both(run_columns, part, &other, true);
        sweep->expired |= other.sweep.expired;
        return NULL;
    }
    size_t span = pass->end - lowest_cell(pass);
    for (size_t column = part->first; column < part->last; column += tile) {
        size_t width = smaller(tile, part->last - column);
        for (size_t depth = column; depth < span && !sweep->expired; depth += pass->weight) {
            run_tile(sweep, pass, pass->end - smaller(depth + width, span), pass->end - depth);
        }
    }
    return NULL;
}

/* Sets the few new cells that the pass itself reads, so that tiles can set the rest in any order.
 */
static void fill_ahead(const knap_sweep *sweep, knap_pass *pass) {
    if (pass->end - pass->fresh > pass->weight) {
        size_t count = pass->end - pass->fresh - pass->weight;
        sweep->kernels->fill((char *)sweep->row + pass->fresh * knap_lane_bytes(sweep->lane), count,
                             pass->fill);
        pass->fresh += count;
    }
}

void knap_sweep_add(knap_sweep *sweep, knap_pass pass) {
    size_t stretch = (sweep->waiting_weight + pass.weight) * knap_lane_bytes(sweep->lane);
    bool heavy = is_heavy(&pass, sweep->lane);
    if (heavy || stretch > WAVE_BYTES || sweep->waiting_count == KNAP_WAVE_PASSES) {
        run_wave(sweep);
    }
    fill_ahead(sweep, &pass);
    if (heavy) {
        columns all = {*sweep, &pass, 0, pass.weight};
        run_columns(&all);
        sweep->expired = all.sweep.expired;
    } else {
        sweep->waiting[sweep->waiting_count++] = pass;
        sweep->waiting_weight += pass.weight;
    }
}

bool knap_sweep_finish(knap_sweep *sweep) {
    run_wave(sweep);
    return !sweep->expired && !knap_job_expired(sweep->job);
}
