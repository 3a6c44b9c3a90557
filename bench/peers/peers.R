# Times the R peers on one job, and prints {route: {seconds, answer}} as JSON.
# usage: Rscript peers.R JOB ROWS COLS THREADS FILE
# FILE holds [X y] by columns, as float64. The csv job reads FILE.csv.
args <- commandArgs(TRUE)
n <- as.integer(args[2]); p <- as.integer(args[3])
xy <- matrix(readBin(args[5], "double", n * (p + 1)), n)
x <- xy[, 1:p, drop = FALSE]; y <- xy[, p + 1]
colnames(x) <- paste0("x", 1:p)
rm(xy)

best <- function(call, answer = identity) {
  times <- c()
  while (sum(times) < if (length(times) < 3) 2 else 0.4) {
    before <- Sys.time()
    result <- call()
    times <- c(times, as.numeric(Sys.time() - before, units = "secs"))
  }
  list(seconds = min(times), answer = I(as.numeric(answer(result))))
}

printed_errors <- function(fit) {
  s <- summary(fit)
  capture.output(print(s))
  coef(s)[, 2]
}
r_squared <- function(search) (1 - search$ress[, 1] / search$nullrss)[-1]

routes <- switch(args[1],
  ols = list(lm = best(function() printed_errors(lm(y ~ x)))),
  screen = list(cor = best(function() cor(x, y, use = "pairwise.complete.obs")^2)),
  forward = list(leaps = best(function() leaps::regsubsets(x, y, method = "forward", nvmax = 20), function(s) r_squared(s)[1:20])),
  subsets = list(leaps = best(function() leaps::regsubsets(x, y, nvmax = p, really.big = TRUE), r_squared)),
  csv = {
    data.table::setDTthreads(as.integer(args[4]))
    list("fread and lm" = best(function() printed_errors(lm(y ~ ., data.table::fread(paste0(args[5], ".csv"))))))
  },
  nist = {
    fit <- lm(y ~ x - 1)
    answer <- c(coef(fit), sqrt(diag(vcov(fit))))
    list(lm = list(answer = ifelse(is.na(answer), 0, answer)))
  },
  stop("unknown job: ", args[1]))
cat(jsonlite::toJSON(routes, auto_unbox = TRUE, digits = I(17)), "\n")
