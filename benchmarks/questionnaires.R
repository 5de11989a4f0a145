# Rscript questionnaires.R ROWS.csv K FOLDER: times lavaan and psych, and saves their answers.
suppressMessages({library(lavaan); library(psych); library(GPArotation)})
given <- commandArgs(trailingOnly = TRUE)
x <- read.csv(given[1])
timed <- function(name, runs, call) {
  times <- sapply(seq_len(runs), function(run) system.time(answer <<- call())[["elapsed"]])
  write.table(unclass(answer), file.path(given[3], name), row.names = FALSE, col.names = FALSE)
  cat(min(times), "\n")
}
timed("polychoric", 3, function() lavCor(x, ordered = names(x), zero.add = c(0, 0)))
timed("loadings", 7, function() {
  fa(x, as.integer(given[2]), fm = "ml", rotate = "oblimin", scores = "regression")$loadings
})
