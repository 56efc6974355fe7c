"""`new_user`: the default screen, of new users against active comparators."""
