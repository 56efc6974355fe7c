"""`lstm`: one network for all drugs, refined by a ridge regression in each trial."""
