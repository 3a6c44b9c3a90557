# Writes screen.json: what lm and p.adjust give for each column of some designs.
#
#   Rscript testdata/make_screen.R FOLDER
#
# FOLDER holds the public data sets, of which only the results are written.
library(jsonlite)
folder <- commandArgs(trailingOnly = TRUE)[1]
set.seed(5)

screen <- function(x, y, weights, given) {
  one <- function(j) {
    if (j %in% given) return(rep(NA, 5))
    z <- x[, c(given, j), drop = FALSE]
    used <- complete.cases(z, y, weights) & weights > 0
    z <- z[used, , drop = FALSE]
    fit <- lm(y[used] ~ z, weights = weights[used])
    if (is.na(tail(coef(fit), 1))) return(c(sum(used), rep(NA, 4)))
    last <- tail(coef(summary(fit)), 1)
    c(sum(used), last[3]^2 / (last[3]^2 + fit$df.residual), last[1], coef(fit)[1], last[4])
  }
  figures <- sapply(seq_len(ncol(x)), one)
  list(N = figures[1, ], R2 = figures[2, ], Slope = figures[3, ], Intercept = figures[4, ],
       P = figures[5, ], Q = p.adjust(figures[5, ], "BH"))
}

generated <- function(name, weighted = FALSE, given = integer(), rows = 40, cols = 11) {
  x <- round(matrix(rnorm(rows * cols, 20, 3), rows) + rnorm(rows, 0, 2), 1)
  x[, 4] <- rbinom(rows, 1, 0.4)
  y <- round(x[, 1] - 0.5 * x[, 2] + 3 * x[, 4] + rnorm(rows), 2)
  x[sample(length(x), length(x) / 10)] <- NA
  y[sample(rows, 2)] <- NA
  weights <- if (weighted) c(0, NA, round(rexp(rows - 2) + 0.1, 2)) else rep(1, rows)
  list(Name = unbox(name), X = x, Y = y, Weights = if (weighted) weights, Given = given - 1,
       Figures = screen(x, y, weights, given))
}

public <- function(file, response, given = character()) {
  data <- read.csv(file.path(folder, file), check.names = FALSE)[-1]
  x <- as.matrix(data[sapply(data, is.numeric) & names(data) != response])
  given <- match(given, colnames(x))
  list(Name = unbox(paste(file, length(given), "given")), File = unbox(file), Response = unbox(response),
       Columns = colnames(x), Given = given - 1, Figures = screen(x, data[[response]], rep(1, nrow(x)), given))
}

cases <- list(
  generated("plain"),
  generated("weighted", weighted = TRUE),
  generated("given", given = c(1, 4)),
  generated("given and weighted", weighted = TRUE, given = c(2, 4, 9)),
  public("airquality.csv", "Ozone"),
  public("airquality.csv", "Ozone", "Temp"),
  public("mtcars.csv", "mpg", c("wt", "hp")),
  public("Hitters.csv", "Salary"),
  public("penguins.csv", "body_mass_g"),
  public("USMacroG.csv", "consumption"),
  public("USMacroG.csv", "consumption", c("dpi", "tbill")),
  public("chem_proc_yield.csv", "yield"),
  public("chem_proc_yield.csv", "yield", c("man_proc_32", "man_proc_09"))
)
lines <- sapply(cases, toJSON, digits = I(15), na = "null", null = "null")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "testdata/screen.json")
