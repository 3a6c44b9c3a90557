# Writes streams.json: designs, and what biglm, fed in chunks, and lm give for them.
#
# usage: Rscript make_streams.R   (in this folder; needs biglm and jsonlite)

suppressMessages(library(biglm))
set.seed(20270102)

normal <- function(rows, cols) matrix(round(rnorm(rows * cols), 3), rows)

case <- function(name, x, intercept = TRUE, weighted = FALSE) {
  n <- nrow(x)
  data <- data.frame(x, y = round(2 + drop(x %*% rnorm(ncol(x))) + 3 * rnorm(n), 3), w = 1)
  if (weighted) data$w <- round(rlnorm(n), 2) * (seq_len(n) %% 11 != 0)
  formula <- reformulate(names(data)[seq_len(ncol(x))], "y", intercept)
  chunks <- split(data, ceiling(seq_len(n) / 25))
  big <- Reduce(update, chunks[-1], biglm(formula, chunks[[1]], weights = ~w))
  fit <- lm(formula, data, weights = w)
  s <- summary(fit)
  figures <- list(
    Coef = coef(big), RSS = deviance(fit), N = nobs(fit), Rank = fit$rank, DFResid = fit$df.residual,
    StdErr = sqrt(diag(vcov(fit))), R2 = s$r.squared, AdjR2 = s$adj.r.squared,
    F = s$fstatistic[1], Sigma = s$sigma, LogLik = logLik(fit)
  )
  stopifnot(all.equal(coef(big), coef(fit), tolerance = 1e-12))
  # biglm counts rows of weight 0 and aliased columns in its degrees of freedom.
  if (!weighted && !anyNA(coef(fit))) figures$StdErr <- sqrt(diag(vcov(big)))
  jsonlite::toJSON(list(
    name = jsonlite::unbox(name), intercept = jsonlite::unbox(intercept),
    x = unname(x), y = data$y, weights = data$w, figures = lapply(figures, as.numeric)
  ), digits = NA, na = "null")
}

dummies <- function(n) diag(3)[sort(seq_len(n) %% 3) + 1, ]

cases <- c(
  case("plain", normal(83, 3)),
  case("long", normal(301, 2)),
  case("weighted", normal(77, 4), weighted = TRUE),
  case("through the origin", normal(41, 2), intercept = FALSE),
  case("dummy trap", cbind(dummies(70), normal(70, 1))),
  case("weighted dummy trap", cbind(normal(64, 1), dummies(64), normal(64, 1)), weighted = TRUE)
)
writeLines(c("[", paste(cases, collapse = ",\n"), "]"), "streams.json")
