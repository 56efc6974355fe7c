"""`outcomes: all`: a first pass over every drug and diagnosis group, then refits in full."""
