# R's loop for repeatability.py, on the folder that contenders.py describes. Prints its processor seconds.

arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
integers <- function(name) readBin(path(name), "integer", file.size(path(name)) / 4)

views <- as.matrix(read.csv(path("views.csv"), header = FALSE))
case <- as.integer(views[, 1]) + 1L
labels <- as.integer(views[, 2])
values <- views[, -(1:2)]
malignant <- integers("malignant") == 1
draws <- matrix(integers("draws"), nrow = length(malignant))
sizes <- tabulate(case)
classes <- factor(labels)

fit_and_test <- function(counts, tested) {
  rows <- rep(seq_along(case), pmax(counts, 0L)[case])
  scored <- tested[case]
  if (arguments[2] == "lda") {
    # The log-likelihood ratio straight from the discriminant, which is quicker than predict().
    model <- MASS::lda(values[rows, ], classes[rows])
    centres <- model$means %*% model$scaling
    scores <- (centres[2] - centres[1]) * (values[scored, ] %*% model$scaling - mean(centres))
  } else {
    x <- scale(values[rows, ])
    model <- nnet::nnet(x, labels[rows], size = 5, decay = 0.5, entropy = TRUE, maxit = 1000, trace = FALSE)
    scores <- predict(model, scale(values[scored, ], attr(x, "scaled:center"), attr(x, "scaled:scale")))
  }
  outputs <- rep(NaN, length(sizes))
  outputs[tested] <- rowsum(scores, case[scored]) / sizes[tested]
  cancers <- malignant[tested]
  auc <- (mean(rank(outputs[tested])[cancers]) - (sum(cancers) + 1) / 2) / sum(!cancers)
  list(outputs = outputs, auc = auc)
}

set.seed(0)
invisible(fit_and_test(draws[, 1], draws[, 1] == 0))
outputs <- matrix(NaN, nrow(draws), ncol(draws))
seconds <- system.time(for (iteration in seq_len(ncol(draws))) {
  counts <- draws[, iteration]
  outputs[, iteration] <- fit_and_test(counts, counts == 0)$outputs
  # .632+ needs the subset's apparent AUC.
  if (any(counts < 0)) fit_and_test(as.integer(counts >= 0), counts >= 0)
})
writeBin(as.vector(outputs), path("outputs"))
cat(seconds[["user.self"]] + seconds[["sys.self"]])
