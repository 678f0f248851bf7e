// A linear mixed model. Subject i has the values y_i = X_i b_i + e_i, where the noise e_i is
// standard normal and the coefficients b_i are normal with the covariance R R'.
#ifndef SMOOTHTUCKER_MODEL_SUBJECTS_H
#define SMOOTHTUCKER_MODEL_SUBJECTS_H

#include "linalg/context.h"

namespace smoothtucker {

struct SubjectData {
  Matrix design;  // X, with a row for each observation
  Vector values;
  std::vector<Shape> rows;  // by subject
};

// Means are over the subjects that have an observation.
struct SubjectPosteriors {
  Matrix means;        // of b_i, with a row for each subject
  Matrix covariances;  // of b_i, with a column for each subject
  Matrix explained;    // the mean of R' X_i' Var(y_i)^-1 X_i R
  Vector squares;      // the posterior mean of e^2, by observation
};

SubjectPosteriors subject_posteriors(const Context& context, const SubjectData& data,
                                     const Matrix& root);

}  // namespace smoothtucker

#endif
