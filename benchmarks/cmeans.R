# Fuzzy c-means as Mfuzz runs it. Usage: Rscript cmeans.R K SEED < z-scores > labels
# With K = 0, the number of clusters is chosen from the data.

# Equation of Schwaemmle and Jensen (2010), which Mfuzz's mestimate uses.
fuzzifier <- function(n_genes, n_times) {
  exponent <- -0.0406 * log(n_genes) - 0.1134
  1 + (1418 / n_genes + 22.05) / n_times^2 + (12.33 / n_genes + 0.243) * n_times^exponent
}

fits <- function(genes, k, n_starts) {
  m <- fuzzifier(nrow(genes), ncol(genes))
  replicate(n_starts, e1071::cmeans(genes, k, m = m), simplify = FALSE)
}

# Mfuzz's users plot the smallest distance between two centres (Dmin), and stop before it drops.
count_before_drop <- function(genes, counts = 2:26) {
  closest <- vapply(counts, function(k) {
    mean(vapply(fits(genes, k, 3), function(fit) min(dist(fit$centers)), 0))
  }, 0)
  counts[which.min(diff(closest))]
}

arguments <- as.integer(commandArgs(TRUE))
set.seed(arguments[2])
genes <- as.matrix(read.table(file("stdin")))
k <- if (arguments[1] > 0) arguments[1] else count_before_drop(genes)
starts <- fits(genes, k, 10)
cat(starts[[which.min(vapply(starts, `[[`, 0, "withinerror"))]]$cluster - 1)
