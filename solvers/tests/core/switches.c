#include "switches.h"

#include "core/items.h"

switchboard switches;

#define QUOTED(name) #name,
const char *const rule_names[CORE_RULE_COUNT] = {CORE_RULES(QUOTED)};

bool core_uses(core_rule rule) {
    switches.asked[rule]++;
    return !(switches.rules_off >> rule & 1);
}

int64_t core_threshold(const char *name, int64_t usual, int64_t least) {
    if (!switches.lowered_share) {
        return usual;
    }
    uint64_t hash = switches.seed;
    for (; *name; name++) {
        hash = core_hash((int64_t)(hash ^ hash >> 32), *name);
    }
    if ((hash >> 32) % switches.lowered_share) {
        return usual;
    }
    /* Mostly at or near the least, since the problems are small. */
    const int64_t lowered =
        least + (hash >> 16 & 1 ? 0 : (int64_t)(hash >> 20 & 0xfff) >> (hash >> 17 & 7) >> 4);
    return lowered < usual ? lowered : least;
}
