# The cost of a warm call from R against the same call in Python: the best of 40 of each, in turn.
library(crfanndata)

reticulate::py_run_string("
import time
import crf_anndata as crf

adata = crf.datasets.simulate(sizes=[2500] * 8, times=12)

def seconds():
    fresh = adata.copy()
    started = time.perf_counter()
    crf.tl.crf_cluster(fresh)
    return time.perf_counter() - started
")
bytes <- reticulate::py_eval("bytearray(adata.X.astype(float).tobytes('F'))")
x <- matrix(readBin(bytes, "double", 20000 * 12), 20000)
rownames(x) <- paste0("gene", seq_len(nrow(x)))
times <- unlist(reticulate::py_eval("adata.var['time'].tolist()"))

seconds_in_r <- function() {
  started <- Sys.time()
  crf_cluster(x, times, seed = 0)
  as.numeric(Sys.time() - started, units = "secs")
}
best <- apply(replicate(40, c(seconds_in_r(), reticulate::py_eval("seconds()"))), 1, min)
cat(sprintf("R %.1f ms, Python %.1f ms: %.2fx\n", 1e3 * best[1], 1e3 * best[2], best[1] / best[2]))
