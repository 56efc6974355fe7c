"""The study designs that a screen can follow."""
