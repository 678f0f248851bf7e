// Eigen 3.3 draws pages of warnings from current compilers. They are not ours to fix.
#ifndef SMOOTHTUCKER_EIGEN_H
#define SMOOTHTUCKER_EIGEN_H
#pragma GCC system_header

#include <Eigen/Core>

#endif
