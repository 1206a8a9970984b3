/* A number that stays exact when it is whole: FLOP counts exceed 2^53. */
#ifndef GENERATORS_NUMBER_H
#define GENERATORS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#define NUMBER_CHARACTERS "0123456789+-.eE"

typedef struct number {
    double real;
    int64_t whole; /* valid if `is_whole` */
    bool is_whole;
} number;

number number_from_whole(int64_t whole);
/* 30.0 and 1e12 are whole. */
number number_from_real(double real);

/* A finite decimal number with nothing around it. A whole one without an exponent must fit 64
 * bits. */
bool number_parse(const char *text, number *parsed);

/* These take a text that number_parse does, and work on its digits: in doubles, 4.1 x 10^9 is less
 * than 4,100,000,000. */

/* floor(text x factor), or -1 past 64 bits. Neither is negative. */
int64_t number_floor_times(const char *text, int64_t factor);
/* text x from / to, for a change of unit. `from` is at most 2^50. */
number number_convert(const char *text, int64_t from, int64_t to);

#endif
