# Writes select.json: the paths of R's step, add1 and drop1, and the best subsets
# of leaps, on generated data and on public data sets. Of the latter it keeps
# only the results.
# usage: QRFIT_REFERENCE_DATA=folder Rscript testdata/make_select.R > testdata/select.json

# R counts the variance as a parameter, and qrfit does not.
criterion <- function(fit, k) -2 * as.numeric(logLik(fit)) + k * fit$rank

move <- function(action, term, fit, value) {
  list(action = action, term = term, r2 = summary(fit)$r.squared, criterion = value)
}

path_by_step <- function(start, scope, direction, k) {
  end <- step(start, scope, direction = direction, k = k, trace = 0, keep = function(fit, aic) list(fit))
  labels <- as.character(end$anova$Step)
  lapply(seq_along(labels), function(i) {
    fit <- end$keep[[i]]
    action <- if (i == 1) "start" else if (startsWith(labels[i], "+")) "add" else "drop"
    move(action, substring(labels[i], 3), fit, criterion(fit, k))
  })
}

path_by_p <- function(fit, scope, direction, enter, leave) {
  path <- list(move("start", "", fit, NA))
  p_values <- function(table) setNames(table[["Pr(>F)"]], rownames(table))[-1]
  repeat {
    droppable <- drop.scope(formula(fit), scope$lower)
    addable <- add.scope(formula(fit), scope$upper)
    drops <- if (direction != "forward" && length(droppable)) p_values(drop1(fit, droppable, test = "F"))
    adds <- if (direction != "backward" && length(addable)) p_values(add1(fit, addable, test = "F"))
    if (any(drops > leave, na.rm = TRUE)) {
      p <- drops[which.max(drops)]
      action <- "drop"
    } else if (any(adds < enter, na.rm = TRUE)) {
      p <- adds[which.min(adds)]
      action <- "add"
    } else {
      return(path)
    }
    fit <- update(fit, paste(". ~ .", if (action == "add") "+" else "-", names(p)))
    path <- c(path, list(move(action, names(p), fit, unname(p))))
  }
}

best_subsets <- function(data, response, terms, weights, forced, intercept, most) {
  found <- leaps::regsubsets(as.matrix(data[terms]), data[[response]], weights = weights, nvmax = most,
                             force.in = if (length(forced)) match(forced, terms), intercept = intercept, really.big = TRUE)
  table <- summary(found)
  lapply(seq_along(table$rss), function(i) {
    list(terms = I(intersect(terms, colnames(table$which)[table$which[i, ]])), rss = table$rss[i])
  })
}

results <- function(data, response, terms, forced = character(), intercept = TRUE, most = length(terms)) {
  rows <<- na.omit(data) # step refits in the global environment
  model <- function(terms) reformulate(c(if (intercept) "1" else "0", terms), response, env = globalenv())
  fit <- function(terms) eval(bquote(lm(.(model(terms)), rows, weights = .(rows[["w"]]))))
  scope <- list(lower = model(forced), upper = model(terms))
  paths <- list()
  for (direction in c("forward", "backward", "both")) {
    start <- fit(if (direction == "backward") terms else forced)
    paths <- c(paths, list(
      list(direction = direction, criterion = "AIC", steps = path_by_step(start, scope, direction, 2)),
      list(direction = direction, criterion = "BIC", steps = path_by_step(start, scope, direction, log(nrow(rows)))),
      list(direction = direction, criterion = "p", steps = path_by_p(start, scope, direction, 0.05, 0.1))))
  }
  # leaps has no groups, but a category of two levels is one column.
  plain <- lapply(rows, function(v) if (is.character(v) && length(unique(v)) == 2) as.numeric(factor(v)) - 1 else v)
  weights <- if (is.null(rows[["w"]])) rep(1, nrow(rows)) else rows[["w"]]
  subsets <- if (all(sapply(plain, is.numeric))) best_subsets(data.frame(plain), response, terms, weights, forced, intercept, most)
  list(response = response, terms = terms, forced = I(forced), intercept = intercept, n = nrow(rows), paths = paths, subsets = subsets)
}

generated <- function(name, seed, change = identity, ...) {
  set.seed(seed)
  n <- 50
  x <- matrix(rnorm(n * 9), n, dimnames = list(NULL, paste0("x", 1:9))) + rnorm(n)
  x[, 9] <- x[, 1] + x[, 2] + 0.7 * rnorm(n) # enters first and leaves later
  data <- change(round(data.frame(y = drop(x[, 1:5] %*% c(2, 2, 0.5, -0.3, 0.2)) + rnorm(n), x), 3))
  csv <- capture.output(write.csv(data, row.names = FALSE, quote = FALSE, na = ""))
  c(list(name = name, csv = paste(csv, collapse = "\n")), results(data, "y", setdiff(names(data), c("y", "w")), ...))
}

public <- function(name, response, without = NULL, ...) {
  data <- read.csv(file.path(Sys.getenv("QRFIT_REFERENCE_DATA"), "real", name), na.strings = "")
  data <- data[setdiff(names(data), c("rownames", without))]
  c(list(name = name), results(data, response, setdiff(names(data), response), ...))
}

cases <- list(
  generated("plain", 1),
  generated("weights", 2, function(d) transform(d, w = round(rexp(nrow(d)), 2) + 0.05)),
  generated("no intercept", 3, intercept = FALSE),
  generated("forced", 4, forced = c("x6", "x8")),
  generated("gaps", 5, function(d) transform(d, x7 = replace(x7, 1:6, NA), y = replace(y, 20, NA))),
  generated("categories", 6, function(d) transform(d, x3 = letters[cut(x3, 4, FALSE)], x7 = letters[cut(x7, 3, FALSE)])),
  public("mtcars.csv", "mpg"),
  public("airquality.csv", "Ozone"),
  public("Hitters.csv", "Salary"),
  public("Salaries.csv", "salary"),
  public("penguins.csv", "body_mass_g"),
  public("USMacroG.csv", "consumption"),
  # This column is the difference of two others, which R keeps or drops by rounding.
  public("chem_proc_yield.csv", "yield", without = "man_proc_21", most = 6))
cat("[\n", paste(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(14), na = "null", null = "null"), collapse = ",\n"), "\n]\n", sep = "")
