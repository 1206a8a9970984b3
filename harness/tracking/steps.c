#include "step_kinds.h"

#include <math.h>

void steps_find(const trend *series, const strand *along, step_rules rules, GArray *steps) {
    trend_step kind = {.series = series, .signal = along->signal};
    if (along->signal != SIGNAL_TIME && signal_usual_leeway(along->signal).share == 0) {
        steps_in_counts(kind, along, rules, steps);
        return;
    }
    /* What a wrong answer cost is no standard for a right one. */
    steps_in_measures(kind, along, false, rules, steps);
    steps_in_measures(kind, along, true, rules, steps);
    /* A stricter fit may join two suspects, or put one elsewhere. */
    if (rules.suspects) {
        steps_find(series, along, (step_rules){rules.threshold, .suspects = false}, steps);
    }
}

double step_ratio(const trend_step *found) {
    return found->signal == SIGNAL_TIME     ? found->seconds_after / found->seconds_before
           : found->signal == SIGNAL_STATUS ? NAN
                                            : (double)found->after / (double)found->before;
}
