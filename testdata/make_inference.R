# Writes inference-r.json: what R infers from the designs of inference.json.
#
# usage, in this folder: Rscript make_inference.R   (needs sandwich, lmtest, car and jsonlite)

suppressMessages({ library(sandwich); library(lmtest); library(car); library(jsonlite) })
lags <- 3
level <- 0.9

figures <- function(case) {
  w <- if (is.null(case$weights)) rep(1, length(case$y)) else case$weights
  rows <- complete.cases(case$x, case$y, w) & w > 0 # sandwich would count rows of weight 0
  data <- data.frame(case$x, y = case$y, w)[rows, ]
  terms <- paste0("X", case$kept + 1)
  model <- function(terms) lm(reformulate(terms, "y", intercept = case$intercept), data, weights = w)
  fit <- model(terms)
  covariances <- c(
    list(nonrobust = vcov(fit)),
    sapply(paste0("HC", 0:3), function(type) vcovHC(fit, type), simplify = FALSE),
    list(HAC = NeweyWest(fit, lag = lags, prewhite = FALSE), cluster = vcovCL(fit, case$clusters[rows], type = "HC1"))
  )
  found <- list()
  for (name in names(covariances)) {
    v <- covariances[[name]]
    df <- if (name == "cluster") length(unique(case$clusters[rows])) - 1 else df.residual(fit)
    wald <- function(r, q = NULL) {
      test <- linearHypothesis(fit, r, q, vcov. = v)
      c(test$F[2], pf(test$F[2], test$Df[2], df, lower.tail = FALSE))
    }
    table <- coeftest(fit, v, df = df)
    found[paste(name, c("StdErr", "P", "Cov", "Lower90", "F", "FP", "Test"))] <- c(
      list(table[, 2], table[, 4], v, coefci(fit, level = level, vcov. = v, df = df)[, 1]),
      wald(terms), list(wald(case$r, case$q))
    )
  }
  band <- function(kind) predict(fit, data.frame(case$new), se.fit = TRUE, interval = kind, level = level, weights = case$newWeights)
  mean <- band("confidence")
  nested <- anova(model(head(terms, -2)), fit)
  found <- c(found, list(
    "nonrobust Predictions" = t(cbind(mean$fit[, 1], mean$se.fit, mean$fit[, 2:3], band("prediction")$fit[, 2:3])),
    Leverage = hatvalues(fit), Standardized = rstandard(fit), Studentized = rstudent(fit), Cook = cooks.distance(fit),
    PRESS = sum(rstandard(fit, type = "predictive")^2), Compare = c(nested$F[2], nested$`Pr(>F)`[2])
  ))
  if (case$intercept) found$VIF <- vif(fit)
  if (is.null(case$weights)) found$BreuschPagan <- unlist(bptest(fit, reformulate(terms), data = data)[c("statistic", "p.value")])
  lapply(found, as.vector)
}

cases <- fromJSON("inference.json", simplifyDataFrame = FALSE)
lines <- sapply(cases, function(case) toJSON(figures(case), digits = I(17)))
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "inference-r.json")
