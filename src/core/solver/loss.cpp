#include "solver/loss.h"

#include <stdexcept>
#include <type_traits>

#include "runtime/lanes.h"
#include "solver/loss_families.h"
#include "solver/loss_huber.h"
#include "solver/loss_squared.h"

namespace smoothtucker {

namespace {

// The loss of one cell, taken over many, so that their loop needs no virtual call.
template <typename Cell>
class CellwiseLoss final : public Loss {
 public:
  explicit CellwiseLoss(Cell cell) : cell_(cell) {}

  bool is_squared() const override { return std::is_same_v<Cell, SquaredLoss>; }

  Vector values(const VectorIn& y, const VectorIn& x) const override {
    return each(y, x, [cell = cell_](double a, double b) { return cell.value(a, b); });
  }

  Vector slopes(const VectorIn& y, const VectorIn& x) const override {
    return each(y, x, [cell = cell_](double a, double b) { return cell.slope(a, b); });
  }

  Vector steepest_slopes(const VectorIn& y, double side) const override {
    return y.unaryExpr([&](double a) { return cell_.steepest_slope(a, side); });
  }

  Vector with_slopes(const VectorIn& y, const VectorIn& slopes) const override {
    return each(y, slopes, [cell = cell_](double a, double b) { return cell.with_slope(a, b); });
  }

  // Where the root is 0, so are s and z.
  void prox(const SplitSites& sites, double step, const double* s, double* z) const override {
    run_in_lanes(sites.size, [=, cell = cell_, y = sites.values, root = sites.root,
                              stiffness = sites.stiffness, unit = 1 / step](Index i) {
      const double from = s[i] / (root[i] + std::numeric_limits<double>::min());
      z[i] = root[i] * cell.prox(y[i], from, stiffness[i] * unit);
    });
  }

 private:
  template <typename Function>
  static Vector each(const VectorIn& a, const VectorIn& b, const Function& function) {
    Vector result(a.size());
    run_in_lanes(a.size(), [function, out = result.data(), a = a.data(), b = b.data()](Index i) {
      out[i] = function(a[i], b[i]);
    });
    return result;
  }

  Cell cell_;
};

template <typename Cell>
std::unique_ptr<Loss> cellwise(Cell cell) {
  return std::make_unique<CellwiseLoss<Cell>>(cell);
}

}  // namespace

std::unique_ptr<Loss> make_loss(const LossChoice& choice) {
  if (choice.name == "squared") return cellwise(SquaredLoss{});
  if (choice.name == "huber") return cellwise(HuberLoss{choice.threshold});
  if (choice.name == "poisson") return cellwise(PoissonLoss{});
  if (choice.name == "binomial") return cellwise(BinomialLoss{});
  if (choice.name == "Gamma") return cellwise(GammaLoss{});
  throw std::invalid_argument("there is no loss called " + choice.name);
}

}  // namespace smoothtucker
