"""The surveys: speed on inputs that are drawn at random."""
