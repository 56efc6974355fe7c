"""`lstm_per_drug`: the network of Liu et al. (2021), trained anew for each trial."""
