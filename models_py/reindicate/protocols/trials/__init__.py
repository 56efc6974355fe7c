"""What the trials of every protocol share: their members, weights, diagnostics and risks."""
