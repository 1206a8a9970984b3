/* Brings a paper.json of an earlier release, or a run's copy of one, to today's format. */
#pragma once

#include <jansson.h>

/* In place. The published figures stay as they are. */
void paper_upgrade(json_t *paper);
