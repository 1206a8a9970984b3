/* The two methods behind steps_find. Each step that they append starts as a copy of `kind`. */
#pragma once

#include "steps.h"

enum {
    LASTING_RUNS = 2
};

void steps_in_counts(trend_step kind, const strand *along, step_rules rules, GArray *steps);
void steps_in_measures(trend_step kind, const strand *along, bool of_wrong_answers,
                       step_rules rules, GArray *steps);
