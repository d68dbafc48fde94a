# R's C50 for c50.py. Usage: Rscript c50.R folds|time FILE
# FILE has the columns .label and .fold, and then the features.
suppressMessages({library(C50); library(data.table)})
arguments <- commandArgs(trailingOnly = TRUE)
rows <- fread(arguments[2], na.strings = "", stringsAsFactors = TRUE, data.table = FALSE)
x <- rows[-(1:2)]
y <- rows$.label

if (arguments[1] == "time") {
  cat(system.time(C5.0(x, y))[["elapsed"]], "\n")
} else for (options in list(list(), list(rules = TRUE), list(trials = 10))) {
  figures <- sapply(sort(unique(rows$.fold)), function(fold) {
    test <- rows$.fold == fold
    model <- do.call(function(...) C5.0(x[!test, ], y[!test], ...), options)
    c(sum(predict(model, x[test, ]) == y[test]), sum(model$size))
  })
  cat(sum(figures[1, ]) / length(y), mean(figures[2, ]), "\n")
}
