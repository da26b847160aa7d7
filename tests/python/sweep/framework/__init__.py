"""Chooses the types, makes the values and checks the results for the generators in the folder above."""
