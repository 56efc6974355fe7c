"""ICD codes, drug names and disease names: each is read and matched in one place."""
