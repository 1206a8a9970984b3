/* A finding of the audit as a Python program that fails in the same way. */
#pragma once

#include "harness/records/findings.h"

char *finding_as_python(const finding *found);
