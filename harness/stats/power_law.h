/* Fits y = factor * x^exponent, by least squares on the logarithms. */
#pragma once

#include "summary.h"

typedef struct power_law {
    ratio exponent; /* all NAN unless x has three different values that span a factor of two */
    double factor;
} power_law;

/* Both arrays hold positive doubles. */
power_law power_law_through(const GArray *x, const GArray *y);
