# Writes cli.json: command lines of lsqdemo on public data sets, each with what
# R gives for it under the tool's own JSON keys. Of the data it keeps only results.
# usage: QRFIT_REFERENCE_DATA=folder Rscript testdata/make_cli.R > testdata/cli.json
invisible(Sys.setlocale("LC_COLLATE", "C"))

load_set <- function(file) read.csv(file.path(Sys.getenv("QRFIT_REFERENCE_DATA"), "real", file), na.strings = "", stringsAsFactors = TRUE)[-1]

# R writes rankProf where the tool writes rank[Prof].
tool_names <- function(names, data) {
  names <- vapply(strsplit(sub("^I\\((.*)\\)$", "\\1", names), ":", fixed = TRUE), function(parts) {
    for (column in names(Filter(is.factor, data))) {
      level <- match(parts, paste0(column, levels(data[[column]])))
      parts <- ifelse(is.na(level), parts, sprintf("%s[%s]", column, levels(data[[column]])[level]))
    }
    paste(parts, collapse = ":")
  }, "")
  sub("(Intercept)", "const", names, fixed = TRUE)
}

# R counts the variance as a parameter, and qrfit does not.
criterion <- function(fit, k) -2 * as.numeric(logLik(fit)) + k * fit$rank

describe <- function(fit, data, covariance = vcov(fit), df = fit$df.residual, level = 0.95) {
  test <- lmtest::coeftest(fit, covariance, df)
  table <- cbind(unclass(test), confint(test, level = level))
  table <- table[match(names(coef(fit)), rownames(table)), , drop = FALSE]
  dimnames(table) <- list(NULL, c("estimate", "se", "t", "p", "lower", "upper"))
  list(n = nobs(fit), rank = fit$rank, df_resid = fit$df.residual, r2 = summary(fit)$r.squared, adj_r2 = summary(fit)$adj.r.squared,
       sigma = sigma(fit), llf = as.numeric(logLik(fit)), aic = criterion(fit, 2), bic = criterion(fit, log(nobs(fit))),
       coefficients = data.frame(name = tool_names(names(coef(fit)), data), table, aliased = unname(is.na(coef(fit)))))
}

# Wald's F for each term, which under the usual covariance is that of drop1.
with_terms <- function(fit, data, covariance = vcov(fit)) {
  tests <- do.call(rbind, lapply(seq_along(labels(terms(fit))), function(k) {
    own <- fit$assign == k
    f <- drop(coef(fit)[own] %*% solve(covariance[own, own], coef(fit)[own])) / sum(own)
    data.frame(name = tool_names(labels(terms(fit))[k], data), df = sum(own), f = f, p = pf(f, sum(own), fit$df.residual, lower.tail = FALSE))
  }))
  if (missing(covariance)) stopifnot(all.equal(tests$f, drop1(fit, labels(terms(fit)), test = "F")[-1, "F value"]))
  c(describe(fit, data, covariance), list(terms = tests))
}

case <- function(command, file, response, flags, expect) list(file = file, args = c(command, "-y", response, flags), expect = expect)

fit_all <- function(file, response) {
  data <- load_set(file)
  fit <- lm(reformulate(".", response), data)
  case("fit", file, response, NULL, c(describe(fit, data), f = unname(summary(fit)$fstatistic[1])))
}

screen_all <- function(file, response) {
  data <- load_set(file)
  columns <- do.call(rbind, lapply(setdiff(names(data), response), function(name) {
    fit <- lm(reformulate(name, response), data)
    line <- if (fit$rank == 2) unname(coef(fit)) else c(NA, NA)
    data.frame(name = name, n = nobs(fit), df = fit$rank - 1, r2 = summary(fit)$r.squared, slope = line[2], intercept = line[1], p = anova(fit)[1, "Pr(>F)"])
  }))
  case("screen", file, response, NULL, list(columns = transform(columns, q = p.adjust(p, "BH"))))
}

select_by_step <- function(file, response, direction, name) {
  rows <<- droplevels(na.omit(load_set(file))) # step refits in the global environment
  terms <- setdiff(names(rows), response)
  model <- function(terms) reformulate(terms, response, env = globalenv())
  k <- if (name == "aic") 2 else log(nrow(rows))
  start <- eval(bquote(lm(.(model(if (direction == "backward") terms else "1")), rows)))
  end <- step(start, list(lower = model("1"), upper = model(terms)), direction = direction, k = k, trace = 0, keep = function(fit, aic) list(fit))
  moves <- as.character(end$anova$Step)[-1]
  steps <- data.frame(action = ifelse(startsWith(moves, "+"), "add", "drop"), term = substring(moves, 3),
                      r2 = vapply(end$keep[-1], function(fit) summary(fit)$r.squared, 0), criterion = vapply(end$keep[-1], criterion, 0, k))
  selected <- intersect(terms, labels(terms(end)))
  case("select", file, response, c("-direction", direction, "-criterion", name, "-complete-rows"),
       list(n = nrow(rows), selected = I(selected), steps = steps, fit = with_terms(lm(model(selected), rows), rows)))
}

responses <- c(airquality.csv = "Ozone", mtcars.csv = "mpg", Salaries.csv = "salary", Hitters.csv = "Salary",
               penguins.csv = "body_mass_g", USMacroG.csv = "consumption", chem_proc_yield.csv = "yield")
cases <- list()
for (file in names(responses)) {
  response <- responses[[file]]
  cases <- c(cases, list(fit_all(file, response), screen_all(file, response),
                         select_by_step(file, response, "forward", "bic"), select_by_step(file, response, "both", "aic")))
  # In this file one column is the difference of two others, which R drops by rounding.
  if (file != "chem_proc_yield.csv") cases <- c(cases, list(select_by_step(file, response, "backward", "bic")))
}

cars <- transform(load_set("mtcars.csv"), cyl = factor(cyl))
air <- load_set("airquality.csv")
macro <- load_set("USMacroG.csv")
by_cyl <- lm(mpg ~ wt + cyl, cars, weights = hp)
ozone <- lm(Ozone ~ Temp + Wind, air)
spending <- lm(consumption ~ dpi + tbill, macro)
pay <- load_set("Salaries.csv")
birds <- load_set("penguins.csv")
wages <- lm(log(salary) ~ rank + discipline + yrs.since.phd + I(yrs.since.phd^2), pay)
on_birds <- function(terms) case("fit", "penguins.csv", "body_mass_g", c("-x", paste(terms, collapse = ",")), with_terms(lm(reformulate(terms, "body_mass_g"), birds), birds))
cases <- c(cases, list(
  case("fit", "Salaries.csv", "log(salary)", c("-x", "rank,discipline,yrs.since.phd,yrs.since.phd^2", "-cov", "HC3"), with_terms(wages, pay, sandwich::vcovHC(wages))),
  on_birds(c("species", "sex", "species:sex")),
  on_birds(c("species", "species:sex")),
  on_birds(c("sqrt(bill_length_mm)", "species:log(flipper_length_mm)")),
  on_birds(c("species", "sex", "bill_depth_mm", "species:sex", "species:bill_depth_mm", "sex:bill_depth_mm", "species:sex:bill_depth_mm")),
  case("fit", "mtcars.csv", "mpg", c("-x", "wt,hp,qsec", "-level", "0.9"), describe(lm(mpg ~ wt + hp + qsec, cars), cars, level = 0.9)),
  case("fit", "mtcars.csv", "mpg", c("-x", "wt,cyl", "-factor", "cyl", "-weights", "hp", "-cov", "hc3"), describe(by_cyl, cars, sandwich::vcovHC(by_cyl))),
  case("fit", "airquality.csv", "Ozone", c("-x", "Temp,Wind", "-cluster", "Month"), describe(ozone, air, sandwich::vcovCL(ozone, ~Month, type = "HC1"), 4)),
  case("fit", "airquality.csv", "Ozone", c("-x", "Temp,Wind", "-no-intercept", "-stream"), describe(lm(Ozone ~ 0 + Temp + Wind, air), air)),
  case("fit", "USMacroG.csv", "consumption", c("-x", "dpi,tbill", "-lags", "4"), describe(spending, macro, sandwich::NeweyWest(spending, 4, prewhite = FALSE)))))
cat("[\n", paste(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(12), na = "null"), collapse = ",\n"), "\n]\n", sep = "")
