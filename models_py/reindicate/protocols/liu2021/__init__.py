"""The `liu2021` protocol's analysis: Liu, Wei and Zhang (2021), reproduced as published."""
