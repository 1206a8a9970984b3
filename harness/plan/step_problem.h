/* A real training step in PyTorch, as a kind of problem. Its solvers are ways to choose what the
 * step saves, and one solve is one step. It has no items: what counts is the peak that is measured,
 * and the time. harness/pytorch/step_solver.py runs it. */
#pragma once

#include "problem_kind.h"

/* All three are interned. */
typedef struct step_problem {
    const char *model;   /* of harness/pytorch/step_models.py */
    const char *backend; /* of torch.compile */
    const char *setting; /* a budget from 0 to 1, "layers", "twice" or "min" */
} step_problem;

extern const problem_kind step_kind;

/* The body is NULL on error. */
any_problem step_problem_new(step_problem asked, GError **error);
