# docs/ holds the Markdown pages, so the site is built elsewhere.
destination: site

template:
  bootstrap: 5

reference:
  - title: Fit
    desc: Let the data choose the settings, or solve one stated problem.
    contents:
      - matches("^std_(cv|search)$")
      - std_fit
      - std_families
      - std_control
      - std_large
  - title: Describe the data
    desc: Arrays, tables and other packages' classes, and the functions along each mode.
    contents:
      - std_data
      - starts_with("basis_")
  - title: Complete, smooth and interpolate
    contents:
      - std_impute
      - predict.std_fit
      - simulate.std_fit
      - std_intervals
      - std_scores
  - title: Look inside a fit
    contents:
      - std_tucker
      - plot.std_tucker
      - std_fpca
      - plot.std_fpca
      - std_bases
      - std_fit-methods
      - print.std_fit
      - plot.std_fit
      - tidy.std_fit
  - title: Reproduce the paper
    contents:
      - std_simulate
