# Reads a line of eigenvalues for each replicate, and prints a rank for each.
# It counts components while their share of the variance exceeds that of a randomly broken stick.
arguments <- as.integer(commandArgs(trailingOnly = TRUE))
p <- arguments[1]
tried <- seq_len(arguments[2])
expected <- rev(cumsum(1 / (p:1))) / p

rank_of <- function(values) sum(cumprod(values[tried] / sum(values) > expected[tried]))
cat(apply(as.matrix(read.table(file("stdin"))), 1, rank_of), sep = "\n")
