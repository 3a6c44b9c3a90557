# Writes correlations.json: what cor gives for each pair of columns on its own rows.
#
#   Rscript testdata/make_correlations.R
set.seed(8)
generated <- function(rows, gaps) {
  x <- round(matrix(rnorm(rows * 6, 20, 3), rows) + rnorm(rows, 0, 2), 1)
  x[, 4] <- rbinom(rows, 1, 0.1)
  x[, 5] <- 0.7
  x[sample(length(x), gaps * length(x))] <- NA
  list(X = x, R = suppressWarnings(cor(x, use = "pairwise")), N = crossprod(!is.na(x)))
}
cases <- list(generated(12, 0), generated(30, 0.1), generated(30, 0.5), generated(30, 0.8))
writeLines(jsonlite::toJSON(cases, digits = I(15), na = "null"), "testdata/correlations.json")
